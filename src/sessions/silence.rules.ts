import type { TimedAgent } from '../agents/agents.queries.js';
import { heardSilence, type Heard } from '../agents/hearing.rules.js';

/** After a start or an outage, other instances get this long to save what they have heard. */
const GRACE_MS = 5000;
/** A new instance knows nothing of earlier pauses, so it first runs for an agent's whole time-out, or this long. */
const SETTLING_MS = 3_600_000;

export interface Listening {
  heard: Heard;
  runningMs: number;
  /** Since the database last had trouble. */
  workingMs: number;
}

/** How much longer an agent may be silent. Time in which this instance could not have heard it is no silence. */
export function silenceLeftMs(
  { silent_ms, idle_timeout_seconds }: TimedAgent,
  { heard, runningMs, workingMs }: Listening,
): number {
  const timeoutMs = idle_timeout_seconds! * 1000;
  return Math.max(
    timeoutMs - heardSilence(heard, silent_ms),
    Math.min(timeoutMs, SETTLING_MS) - runningMs,
    GRACE_MS - workingMs,
  );
}
