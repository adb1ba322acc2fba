import { Type } from '@sinclair/typebox';
import { schemaOf } from '../core/input.js';
import type { OperationDefinition } from '../core/operation.js';
import { PROGRAM_HEADER, takesProgram } from '../core/program-header.js';
import { Strings } from '../core/shapes.js';
import { CheckAnswer, NotHeld } from '../files/files.answers.js';
import { ACTIONS } from '../protocol/next-step.js';
import { PROBLEMS } from '../protocol/problem.js';
import { DESCRIPTION, VERSION } from '../protocol/version.js';
import { EXAMPLES, SMALL_EXPORT } from './examples.js';
import { headersOf } from './http/request-reader.js';

const text = Type.String();

const ProblemShape = Type.Object({
  type: text,
  title: text,
  status: Type.Integer(),
  code: Type.String({ enum: Object.keys(PROBLEMS) }),
  detail: Type.String({ description: 'What was wrong.' }),
  hint: Type.Optional(Type.String({ description: 'What to do next.' })),
  next: Type.Optional(
    Type.Object(
      {
        action: Type.String({ enum: ACTIONS }),
        suggestions: Type.Optional(Strings),
        holder: Type.Optional(text),
      },
      { description: 'The hint as data, where it depends on how one calls.' },
    ),
  ),
  errors: Type.Optional(Type.Array(Type.Object({ field: text, detail: text }))),
  retry_after_seconds: Type.Optional(Type.Integer()),
  conflicts: Type.Optional(CheckAnswer.properties.conflicts),
  truncated: CheckAnswer.properties.truncated,
  not_held: Type.Optional(Type.Array(NotHeld)),
  agents: Type.Optional(Strings),
  projects: Type.Optional(Strings),
});

type Example = [summary: string, input: Record<string, unknown>];

const content = (type: string, schema: object, example?: unknown): object => ({
  content: { [type]: { schema, example } },
});

/** /docs takes the first type, and would put the example in quotes for one that is named like JSON. */
const uploadOf = (type: string): object => ({
  content: { 'text/plain': { schema: text, example: SMALL_EXPORT }, [type]: { schema: text } },
});

function responses(type: string, schema: object): object {
  return {
    200: { description: 'Success.', ...content(type, schema) },
    default: {
      description: 'A refusal.',
      ...content('application/problem+json', { $ref: '#/components/schemas/Problem' }),
    },
  };
}

function describe(
  operation: OperationDefinition,
  tag: string,
  [summary, example]: Example,
): object {
  const { name, description, method, path, access, upload, streams, answer } = operation;
  const input = schemaOf(operation.input);
  const inAddress = Object.entries(method === 'GET' ? input.properties : {}).map(
    ([field, { description, ...schema }]) => ({
      name: field,
      in: path.includes(`/:${field}`) ? 'path' : 'query',
      required: input.required.includes(field),
      description,
      schema,
      example: example[field],
    }),
  );
  const inHeaders = [
    ...Object.entries(headersOf(operation)).map(([header, field]) => [
      header,
      `In place of ${field}.`,
    ]),
    ...(takesProgram(operation)
      ? [[PROGRAM_HEADER, 'Starts the agent, with this program, if it never has.']]
      : []),
  ].map(([name, description]) => ({ name, in: 'header', description, schema: text }));
  return {
    operationId: name,
    tags: [tag],
    summary,
    description,
    ...(access === 'public' && { security: [] }),
    parameters: [...inAddress, ...inHeaders],
    ...(method === 'POST' && {
      requestBody: {
        required: true,
        ...(upload ? uploadOf(upload) : content('application/json', input, example)),
      },
    }),
    responses: responses(streams ?? 'application/json', answer ?? text),
  };
}

const OTHER_ROUTES = {
  '/mcp': {
    post: {
      operationId: 'mcp',
      tags: ['service'],
      summary: 'Speak MCP',
      description:
        'MCP over Streamable HTTP, stateless. With ?brief=true, tools and answers are short.',
      requestBody: {
        required: true,
        ...content(
          'application/json',
          { type: 'object' },
          { jsonrpc: '2.0', id: 1, method: 'tools/list' },
        ),
      },
      // It answers with JSON or with an event stream, so a caller must accept both.
      responses: responses('*/*', text),
    },
  },
  '/metrics': {
    get: {
      operationId: 'get_metrics',
      tags: ['service'],
      summary: 'Get the metrics',
      description: "This instance's metrics, for Prometheus.",
      responses: responses('text/plain', text),
    },
  },
  '/openapi.json': {
    get: {
      operationId: 'get_openapi',
      tags: ['service'],
      summary: 'Get this document',
      security: [],
      responses: responses('application/json', { type: 'object' }),
    },
  },
};

export function openApiDocument(operations: OperationDefinition[]): object {
  const paths: Record<string, object> = {};
  for (const [tag, group] of Object.entries<Record<string, Example>>(EXAMPLES)) {
    for (const [name, example] of Object.entries(group)) {
      const operation = operations.find((each) => each.name === name)!;
      const path = operation.path.replace(/:(\w+)/, '{$1}');
      const described = describe(operation, tag, example);
      paths[path] = { ...paths[path], [operation.method.toLowerCase()]: described };
    }
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'agent-mail',
      version: VERSION,
      description: `${DESCRIPTION} The examples work in this order on an empty service.`,
    },
    tags: [...Object.keys(EXAMPLES), 'service'].map((name) => ({ name })),
    security: [{}, { token: [] }],
    paths: { ...paths, ...OTHER_ROUTES },
    components: {
      schemas: { Problem: ProblemShape },
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
    },
  };
}
