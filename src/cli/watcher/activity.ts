import type { Activity } from '../../agents/agents.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { takenNames } from '../session/session.state.js';
import { activityOf } from '../session/waking.rules.js';
import { isWithin } from '../system/clock.js';
import { wasRefused } from '../system/failure.js';
import { DialogWatch } from './dialogs.js';
import { canDeliverWake } from './waking.js';
import { callsIn, type Watched } from './watched.js';

const REPEAT_MS = (LIMITS.activitySeconds * 1000) / 3;

/** Only mail to the session's own name wakes it, and a dialog is listed once. */
const OF_OTHER_NAMES: Partial<Record<Activity, Activity>> = {
  wakeable: 'at_prompt',
  needs_person: 'working',
};

/** Tells the service what the session's agents are doing, by which it keeps their reservations. */
export class ActivityJob {
  private readonly dialogs = new DialogWatch();
  private said?: { news: string; at: number };

  async run({ session }: Watched): Promise<void> {
    const activity = this.dialogs.needsPerson(session, Date.now())
      ? 'needs_person'
      : activityOf(session, Date.now(), canDeliverWake(session));
    const names = takenNames(session);
    const news = [activity, ...names].join();
    if (news === this.said?.news && isWithin(REPEAT_MS, this.said.at)) return;
    for (const agent_name of names) {
      const own = agent_name === session.name ? activity : (OF_OTHER_NAMES[activity] ?? activity);
      await callsIn(session.project)('report_activity', { agent_name, activity: own }).catch(
        (error: unknown) => {
          // A token may be bound to the session's own name.
          if (agent_name === session.name || !wasRefused(error)) throw error;
        },
      );
    }
    this.said = { news, at: Date.now() };
  }
}
