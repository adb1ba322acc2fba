import type { AnswerOf } from '../../api/contract.js';
import { VERSION } from '../../protocol/version.js';
import type { Endpoint } from './endpoint.js';
import { send, type Sending } from './http.js';
import { operationNamed } from './known-operations.js';
import { olderService } from './older-service.js';

const TIMEOUT_MS = 5000;

export type Health = AnswerOf<'get_health'>;

export const isOlder = ({ version }: Health): boolean =>
  String(version).localeCompare(VERSION, 'en', { numeric: true }) < 0;

/** With a warning if the service is of an earlier release. */
export async function readHealth(endpoint: Endpoint, sending: Sending = {}): Promise<Health> {
  const route = operationNamed('get_health');
  const health = await send<Health>(endpoint, route, {}, { timeoutMs: TIMEOUT_MS, ...sending });
  if (!isOlder(health)) return health;
  return { ...health, warnings: [...(health.warnings ?? []), olderService(health.version)] };
}
