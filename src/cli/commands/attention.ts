import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../protocol/limits.js';
import type { Context } from '../service-client/call.js';
import { patientCalls } from '../service-client/patient-call.js';
import { isWithin } from '../system/clock.js';
import { isTransient } from '../system/failure.js';
import { print, warn } from '../system/terminal.js';
import type { RouteCommand } from './route-command.js';
import { runFor } from './run-for.js';
import { attentionView, itemView } from './views/attention-views.js';

const LOOK_MS = 2000;
/** An item that comes back within this time is the same matter. */
const REMEMBERED_MS = 3_600_000;

export const ATTENTION: RouteCommand = {
  name: 'attention',
  operation: 'get_attention',
  summary: 'show what needs you now, the most pressing first',
  examples: ['agent-mail attention', 'agent-mail attention --since 8h'],
  view: attentionView,
};

/** Shows what needs the person, and then each new item. Only new ones run the command. Much of this is not in the log, hence the timer. */
export async function watchAttention(
  context: Context,
  { exec, json }: { exec?: string; json?: boolean },
): Promise<never> {
  const lastSeen = new Map<string, number>();
  for (let [hasLooked, isLost] = [false, false]; ; await sleep(LOOK_MS)) {
    const answer = await patientCalls(context)('get_attention', { limit: LIMITS.pageSize }).catch(
      (error: unknown) => {
        if (!hasLooked || !isTransient(error)) throw error;
        if (!isLost) warn('The connection was lost. Trying again.');
      },
    );
    isLost = !answer;
    if (!answer) continue;
    for (const item of answer.items.filter(({ key }) => !lastSeen.has(key))) {
      if (exec && hasLooked) await runFor(item, exec, `an item of the kind ${item.kind}`);
      else print(json ? JSON.stringify(item) : itemView(item));
    }
    if (!hasLooked) warn(`Watching ${context.project!.name}.`);
    hasLooked = true;
    for (const { key } of answer.items) lastSeen.set(key, Date.now());
    for (const [key, at] of lastSeen) if (!isWithin(REMEMBERED_MS, at)) lastSeen.delete(key);
  }
}
