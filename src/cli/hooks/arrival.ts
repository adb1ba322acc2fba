import { appendFileSync } from 'node:fs';
import { variable } from '../environment.js';
import { endUnwatched } from '../identity/ending.js';
import { allSessions, forgetOldSessions } from '../identity/sessions.js';
import type { Reply } from './adapter.js';
import { forgetLinks } from './known-links.js';
import { leftBehind } from './left-behind.js';
import { firstTime } from './mail-marks.js';
import { identify, startAs, takeBackName } from './naming.js';
import { takeBack } from './taking-back.js';
import { meetNeighbours } from './turn-reservations.js';
import type { ProjectVisit } from './visit.js';
import { briefing, cannotRemember } from './wording.js';

/** The warnings of a start that mean an agent is not kept apart from others as it would think. */
const WORTH_SAYING = ['name_in_use', 'similar_project', 'service_older'];

/** Lets the guard and the command line know the session in the client's shell. */
export function exportSessionId({ client, event }: ProjectVisit): void {
  const { shellScript } = client.variables;
  const file = shellScript && variable(shellScript);
  if (file)
    appendFileSync(
      file,
      `\nexport AGENT_MAIL_SESSION_ID='${event.sessionId.replaceAll("'", "'\\''")}'\n`,
    );
}

/** Starts or resumes the session's agent, and tells it how things stand. */
export async function arrive(visit: ProjectVisit): Promise<Reply> {
  const { actor, project } = visit;
  forgetOldSessions();
  forgetLinks(actor);
  const isKnown = actor.session.read() !== undefined;
  await takeBackName(visit);
  const cautions = identify(visit);
  meetNeighbours(actor);
  if (!actor.session.read()) cautions.push(cannotRemember(actor.session.folder));
  await endUnwatched(visit, project);
  const answer = await startAs(visit, actor.session.read()?.name);
  actor.session.update({
    arrivedAt: actor.session.read()?.arrivedAt ?? answer.agent.last_active_at!,
  });
  const isSuccessor = !isKnown && allSessions().some(({ next }) => next === actor.sessionId);
  for (const { code, detail } of answer.warnings ?? []) {
    // The session that /clear replaced is no other.
    const isMoot = code === 'name_in_use' && isSuccessor;
    const isSplit = code === 'path_ambiguous' && answer.project.created;
    if (isSplit || (WORTH_SAYING.includes(code) && !isMoot)) cautions.push(detail);
  }
  cautions.push(...(await takeBack(visit, answer)));
  firstTime('announced', actor, [...answer.inbox.attention, ...answer.inbox.messages]);
  return {
    context: briefing(answer, project, [...cautions, ...(await leftBehind(visit, answer))]),
    notice: cautions.length > 0 ? `agent-mail: ${cautions.join(' ')}` : undefined,
  };
}
