import { request as httpRequest, type ClientRequest, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { ProblemBody } from '../../protocol/problem.js';
import { addressOf, type HttpRoute } from '../../protocol/route.js';
import { rememberedAt } from '../daemon/remembered.js';
import { EXIT, Failure, Refusal, wrongUsage } from '../system/failure.js';
import type { Endpoint } from './endpoint.js';
import type { Input, Route } from './routes.js';
import { sandboxRemedy } from './sandbox.js';

const REVIVAL_MS = 30_000;
const LAST_LOOK_MS = 100;

export interface Sending {
  /** How long the service may stay silent. Without it there is no limit. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** How long to wait for a service that `up` started to come back. With 0 it is not started. */
  revivalMs?: number;
  /** Sent as the body, in place of the input. */
  upload?: Readable;
}

export function unreachable({ url }: Endpoint, cause: unknown): Failure {
  const { code, message, syscall, errors } = cause as NodeJS.ErrnoException & AggregateError;
  const remedy = (syscall ?? errors) && sandboxRemedy(code);
  const failure = remedy
    ? new Failure(
        EXIT.unreachable,
        `A sandbox keeps this command from the service at ${url} (${code}), which may well be running.`,
        `Use the agent-mail MCP tools, which run outside it, or ask your user to ${remedy}.`,
      )
    : new Failure(
        EXIT.unreachable,
        `The service at ${url} does not answer (${code ?? message}).`,
        'Start it with `agent-mail up` or `agent-mail serve`, or set AGENT_MAIL_URL to where it runs.',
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

/** It takes the chunks as events, because iterating over a stream would slow a hook. */
function readJson(endpoint: Endpoint, response: IncomingMessage): Promise<unknown> {
  let text = '';
  return new Promise((resolve, reject) =>
    response
      .setEncoding('utf8')
      .on('data', (chunk: string) => (text += chunk))
      .on('end', resolve)
      .on('error', reject),
  )
    .then(() => JSON.parse(text) as unknown)
    .catch((error: unknown) => {
      throw error instanceof SyntaxError
        ? foreignAnswer(endpoint, response)
        : unreachable(endpoint, error);
    });
}

const foreignAnswer = (endpoint: Endpoint, { statusCode }: IncomingMessage): Failure =>
  unreachable(endpoint, new Error(`something else answered, with status ${statusCode}`));

/** A name with several addresses fails once for each. */
export function foundNobody(error: unknown): boolean {
  const cause = (error as Error).cause as (NodeJS.ErrnoException & AggregateError) | undefined;
  const causes = (cause?.errors ?? [cause]) as (NodeJS.ErrnoException | undefined)[];
  return causes.some((each) => each?.code === 'ECONNREFUSED');
}

class Silence extends Error {}

export const wasSilent = (error: unknown): boolean => (error as Error).cause instanceof Silence;

/**
 * Ends a request whose time is up, after one more look at its socket. If it was this process that
 * got no processor, the answer may be there already.
 */
function endOnSilence(outgoing: ClientRequest, socket: Socket, timeoutMs: number): void {
  const progress = (): string => `${socket.connecting} ${socket.bytesRead}`;
  const lookAgain = (): void => {
    const before = progress();
    const end = (): unknown =>
      progress() === before && outgoing.destroy(new Silence(`silent for ${timeoutMs} ms`));
    // Timers run before sockets are read, and immediates after.
    setTimeout(() => setImmediate(end), LAST_LOOK_MS);
  };
  socket.on('timeout', lookAgain);
  outgoing.on('close', () => socket.off('timeout', lookAgain));
}

/** `fetch` would double a hook's time. */
async function request(
  endpoint: Endpoint,
  route: Route,
  input: Input,
  { timeoutMs = 0, signal, upload }: Sending,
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
    const options = { method: route.method, headers, signal, timeout: timeoutMs };
    const outgoing: ClientRequest = start(address, options, resolve)
      .on('socket', (socket) => endOnSilence(outgoing, socket, timeoutMs))
      .on('error', (error) => reject(unreachable(endpoint, error)));
    if (!upload) outgoing.end(route.method === 'POST' ? JSON.stringify(input) : undefined);
    else {
      upload.on('error', (error) => {
        reject(error);
        outgoing.destroy();
      });
      upload.pipe(outgoing);
    }
  });
  if (response.statusCode === 200) return response;
  const problem = (await readJson(endpoint, response)) as ProblemBody | null;
  throw problem?.code && problem.detail ? new Refusal(problem) : foreignAnswer(endpoint, response);
}

/** The response to a call that succeeded, still to be read. It brings back a service that `up` started. */
export async function open(
  endpoint: Endpoint,
  route: Route,
  input: Input,
  { revivalMs = REVIVAL_MS, ...sending }: Sending = {},
): Promise<IncomingMessage> {
  try {
    return await request(endpoint, route, input, sending);
  } catch (error) {
    // An upload cannot be read twice, and nobody else could reach a service inside a sandbox.
    const mayRevive = revivalMs > 0 && !sending.upload && foundNobody(error) && !sandboxRemedy();
    const service = mayRevive ? rememberedAt(endpoint.url) : undefined;
    if (!service?.isUp) throw error;
    await (await import('../daemon/control.js')).bringBack(service, revivalMs);
    return request(endpoint, route, input, sending);
  }
}

export const send = async <Answer>(
  endpoint: Endpoint,
  route: Route,
  input: Input,
  sending?: Sending,
): Promise<Answer> =>
  (await readJson(endpoint, await open(endpoint, route, input, sending))) as Answer;
