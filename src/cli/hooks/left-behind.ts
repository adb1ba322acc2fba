import { unique } from '../../common/collections.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import { isRefusal } from '../failure.js';
import { allSessions, isLive, sessionNotes } from '../identity/sessions.js';
import { worksIn } from '../workspace/place.js';
import type { ProjectVisit } from './visit.js';
import { whatWasLeft } from './wording.js';

const MOST_ASKED_ABOUT = 3;

/** What the agents that last worked in this checkout, and have gone, still hold or owe. */
export async function leftBehind(
  { project, call }: ProjectVisit,
  { agent, agents }: StartAnswer,
): Promise<string[]> {
  const here = allSessions().filter((facts) => facts.project.root === project.root && facts.name);
  const running = new Set(agents.map(({ agent_name }) => agent_name));
  const present = here
    .filter((facts) => isLive(facts) && running.has(facts.name!))
    .map(({ name }) => name);
  const gone = here
    .filter(({ name }) => name !== agent.agent_name && !present.includes(name))
    .sort((a, b) => sessionNotes(a.id).ageOf() - sessionNotes(b.id).ageOf());
  const lines: string[] = [];
  for (const name of unique(gone.map(({ name }) => name!)).slice(0, MOST_ASKED_ABOUT)) {
    const left = await call('get_agent', { name }).catch((error: unknown) => {
      if (!isRefusal(error, 'unknown_agent')) throw error;
    });
    // Its name may have been taken up elsewhere.
    if (!left || !worksIn(left.agent, project)) continue;
    const { released = [], reopened = [] } = gone.find((facts) => facts.name === name)!;
    const { reservations, counts } = left;
    if (
      reservations.length + released.length + reopened.length + counts.unread + counts.needs_ack >
      0
    )
      lines.push(whatWasLeft(left, released, reopened));
  }
  return lines;
}
