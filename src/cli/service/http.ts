import { request as httpRequest, type IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { ProblemBody } from '../../core/problem.js';
import { addressOf, type HttpRoute } from '../../core/route.js';
import { EXIT, Failure, Refusal, wrongUsage } from '../failure.js';
import type { Endpoint } from './endpoint.js';
import type { Input } from './known-operations.js';

export interface Sending {
  /** How long the service may stay silent. Without it there is no limit. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Sent as the body, in place of the input. */
  upload?: Readable;
}

export function unreachable({ url }: Endpoint, cause: unknown): Failure {
  const { code, message } = cause as NodeJS.ErrnoException;
  const failure = new Failure(
    EXIT.unreachable,
    `The service at ${url} does not answer (${code ?? message}).`,
    'Start it with `agent-mail serve`, or set AGENT_MAIL_URL to where it runs.',
  );
  return Object.assign(failure, { cause });
}

/** An empty part, or dots, would make the address that of another route. */
function requireParts({ path }: HttpRoute, input: Record<string, unknown>): void {
  for (const [field] of path.matchAll(/(?<=:)\w+/g)) {
    const value = input[field];
    if (!['string', 'number'].includes(typeof value) || /^\.{0,2}$/.test(String(value)))
      throw wrongUsage(`${field} is required.`);
  }
}

function readJson(endpoint: Endpoint, response: IncomingMessage): Promise<unknown> {
  return json(response).catch((error: unknown) => {
    throw error instanceof SyntaxError
      ? foreignAnswer(endpoint, response)
      : unreachable(endpoint, error);
  });
}

const foreignAnswer = (endpoint: Endpoint, { statusCode }: IncomingMessage): Failure =>
  unreachable(endpoint, new Error(`something else answered, with status ${statusCode}`));

/** The response to a call that succeeded, still to be read. `fetch` would double a hook's time. */
export async function open(
  endpoint: Endpoint,
  route: HttpRoute,
  input: Input,
  { timeoutMs, signal, upload }: Sending = {},
): Promise<IncomingMessage> {
  const { url, token } = endpoint;
  if (token && /[^ -~]/.test(token))
    throw wrongUsage('The token holds a character that no token has.', 'Copy it again.');
  requireParts(route, input);
  const address = url + addressOf(route, input);
  const start = url.startsWith('https:') ? (await import('node:https')).request : httpRequest;
  const headers = {
    'content-type': upload ? 'application/x-ndjson' : 'application/json',
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method: route.method, headers, signal, timeout: timeoutMs ?? 0 };
    const request = start(address, options, resolve)
      .on('timeout', () => request.destroy(new Error(`silent for ${timeoutMs} ms`)))
      .on('error', (error) => reject(unreachable(endpoint, error)));
    if (!upload) request.end(route.method === 'POST' ? JSON.stringify(input) : undefined);
    else {
      upload.on('error', (error) => {
        reject(error);
        request.destroy();
      });
      upload.pipe(request);
    }
  });
  if (response.statusCode === 200) return response;
  const problem = (await readJson(endpoint, response)) as ProblemBody | null;
  throw problem?.code && problem.detail ? new Refusal(problem) : foreignAnswer(endpoint, response);
}

export async function send<Answer>(
  endpoint: Endpoint,
  route: HttpRoute,
  input: Input,
  sending?: Sending,
): Promise<Answer> {
  return (await readJson(endpoint, await open(endpoint, route, input, sending))) as Answer;
}
