import { json } from 'node:stream/consumers';
import type { Endpoint } from './endpoint.js';
import { isOlder, readHealth } from './health.js';
import { open } from './http.js';
import { operationNamed, OPERATIONS, type KnownOperation } from './known-operations.js';

/** A client is waiting for its tools. */
const QUICKLY = { timeoutMs: 1000, revivalMs: 0 };

interface Described {
  operationId: string;
  parameters?: { name: string }[];
  requestBody?: { content: Record<string, { schema: { properties?: object } }> };
}

const fieldsIn = ({ parameters = [], requestBody }: Described): string[] => [
  ...parameters.map(({ name }) => name),
  ...Object.keys(requestBody?.content['application/json']?.schema.properties ?? {}),
];

/** The operations and fields that both this client and its service have. All, if that cannot be asked. */
export async function servedOperations(findEndpoint: () => Endpoint): Promise<KnownOperation[]> {
  try {
    const endpoint = findEndpoint();
    if (!isOlder(await readHealth(endpoint, QUICKLY))) return OPERATIONS;
    const route = { ...operationNamed('get_health'), path: '/openapi.json' };
    const { paths } = (await json(await open(endpoint, route, {}, QUICKLY))) as {
      paths: Record<string, Record<string, Described>>;
    };
    const served = Object.values(paths).flatMap((methods) => Object.values(methods));
    return OPERATIONS.flatMap((operation) => {
      const theirs = served.find(({ operationId }) => operationId === operation.name);
      if (!theirs) return [];
      const { input } = operation;
      const shared = Object.entries(input.properties).filter(([field]) =>
        fieldsIn(theirs).includes(field),
      );
      return { ...operation, input: { ...input, properties: Object.fromEntries(shared) } };
    });
  } catch {
    return OPERATIONS;
  }
}
