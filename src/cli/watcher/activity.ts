import type { Activity } from '../../agents/agents.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { isUnreachable, Refusal } from '../failure.js';
import { Post } from '../identity/post.js';
import { readWakes } from '../waking/wake-notes.js';
import { isHourSpent } from '../waking/wake.rules.js';
import { readSettings } from '../workspace/settings.js';
import { callsIn, type Watched } from './watched.js';

const REPEAT_MS = (LIMITS.activitySeconds * 1000) / 3;

function activityOf({ actor: { session }, turn, facts }: Watched): Activity {
  if (turn.isWorking) return 'working';
  const canWake =
    new Post(session, 'waker').isFilled && !isHourSpent(readWakes(session), Date.now());
  return canWake && readSettings(facts.project).wake ? 'wakeable' : 'at_prompt';
}

/** Tells the service what the session's agents are doing, by which it keeps their reservations. */
export class ActivityJob {
  private said?: { news: string; at: number };

  async run(watched: Watched): Promise<void> {
    const { actor, facts } = watched;
    const activity = activityOf(watched);
    const names = actor.takenNames();
    const news = [activity, ...names].join();
    if (news === this.said?.news && Date.now() - this.said.at < REPEAT_MS) return;
    for (const agent_name of names) {
      // Only mail to the session's own name wakes it.
      const own = activity === 'wakeable' && agent_name !== facts.name ? 'at_prompt' : activity;
      await callsIn(facts.project)('report_activity', { agent_name, activity: own }).catch(
        (error: unknown) => {
          // A token may be bound to the session's own name.
          if (agent_name === facts.name || !(error instanceof Refusal) || isUnreachable(error))
            throw error;
        },
      );
    }
    this.said = { news, at: Date.now() };
  }
}
