import { appendFileSync } from 'node:fs';
import type { Caller } from '../../api/contract.js';
import { groupBy } from '../../core/collections.js';
import type { Reservation } from '../../files/files.answers.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import { variable } from '../environment.js';
import { Refusal } from '../failure.js';
import { allSessions, forgetOldSessions } from '../identity/sessions.js';
import type { Reply } from './adapter.js';
import { leftBehind } from './left-behind.js';
import { firstTime } from './mail-marks.js';
import { identify, startAs, takeBackName } from './naming.js';
import { meetNeighbours } from './turn-reservations.js';
import type { ProjectVisit } from './visit.js';
import { briefing, cannotRemember, lostMeanwhile } from './wording.js';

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

const secondsLeft = ({ expires_at }: Reservation): number =>
  Math.ceil((Date.parse(expires_at) - Date.now()) / 1000);

/** Takes again reservations that were made together: all or none. */
async function takeAgain(call: Caller, start: StartAnswer, group: Reservation[]): Promise<void> {
  const { agent_name } = start.agent;
  const { exclusive, reason, task_id } = group[0]!;
  if (task_id) {
    const { task, reservations } = await call('claim_task', { agent_name, task_id });
    start.tasks = [task!, ...start.tasks.filter(({ id }) => id !== task_id)];
    return void start.reservations.push(...reservations);
  }
  const { reservations } = await call('reserve_files', {
    agent_name,
    paths: group.map(({ path }) => path),
    files: group.filter(({ is_file }) => is_file).map(({ path }) => path),
    exclusive,
    reason: reason ?? undefined,
    ttl_seconds: Math.max(1, ...group.map(secondsLeft)),
  });
  start.reservations.push(...reservations);
}

/** Takes back what a crash released, or a /clear that the client reported as an end. */
async function reserveAgain({ actor, call }: ProjectVisit, start: StartAnswer): Promise<string[]> {
  const released = actor.session.read()?.released ?? [];
  const groups = groupBy(
    released.filter((each) => secondsLeft(each) > 0),
    ({ task_id, created_at, exclusive }) => task_id ?? `${created_at} ${exclusive}`,
  );
  const lost: string[] = [];
  for (const group of groups.values()) {
    await takeAgain(call, start, group).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      lost.push(...group.map(({ path }) => path));
    });
  }
  if (released.length > 0) actor.session.update({ released: undefined });
  return lost.length > 0 ? [lostMeanwhile(lost)] : [];
}

/** Starts or resumes the session's agent, and tells it how things stand. */
export async function arrive(visit: ProjectVisit): Promise<Reply> {
  const { actor, project } = visit;
  forgetOldSessions();
  const isKnown = actor.session.read() !== undefined;
  await takeBackName(visit);
  const cautions = identify(visit);
  meetNeighbours(actor);
  if (!actor.session.read()) cautions.push(cannotRemember(actor.session.folder));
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
  cautions.push(...(await reserveAgain(visit, answer)));
  firstTime('announced', actor, [...answer.inbox.attention, ...answer.inbox.messages]);
  return {
    context: briefing(answer, project, [...cautions, ...(await leftBehind(visit, answer))]),
    notice: cautions.length > 0 ? `agent-mail: ${cautions.join(' ')}` : undefined,
  };
}
