import type { AnswerOf } from '../../api/contract.js';
import { oneLine } from '../../common/plain-text.js';
import type { Warning } from '../../core/shapes.js';
import { VERSION } from '../../protocol/version.js';
import type { Endpoint } from './endpoint.js';
import { send, type Sending } from './http.js';
import { routeNamed } from './routes.js';

const TIMEOUT_MS = 5000;
/** A hook may be waiting. */
const VERSION_TIMEOUT_MS = 1000;

export type Health = AnswerOf<'get_health'>;

const olderService = (version: string): Warning => ({
  code: 'service_older',
  detail: `The service is version ${oneLine(version, 20)}, older than this agent-mail ${VERSION}, so some calls and checks fail. Run \`agent-mail up\`, or have whoever runs the service upgrade it.`,
});

/** With a warning if the service is of an earlier release. */
export async function readHealth(endpoint: Endpoint, sending: Sending = {}): Promise<Health> {
  const route = routeNamed('get_health');
  const health = await send<Health>(endpoint, route, {}, { timeoutMs: TIMEOUT_MS, ...sending });
  const version = String(health.version);
  // The first test spares a hook the loading of a collation.
  if (version === VERSION || version.localeCompare(VERSION, 'en', { numeric: true }) > 0)
    return health;
  return { ...health, warnings: [...(health.warnings ?? []), olderService(version)] };
}

/** What to say of a service that is older than this program. Nothing if it is not, or does not say. */
export async function olderServiceAt(endpoint: Endpoint): Promise<string | undefined> {
  const sending = { timeoutMs: VERSION_TIMEOUT_MS, revivalMs: 0 };
  const health = await readHealth(endpoint, sending).catch(() => undefined);
  return health?.warnings?.find(({ code }) => code === 'service_older')?.detail;
}
