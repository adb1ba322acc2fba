import { appendFileSync } from 'node:fs';
import { groupBy } from '../../core/collections.js';
import { LIMITS } from '../../core/limits.js';
import { cut } from '../../core/text.js';
import type { Reservation } from '../../files/files.answers.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import { variable } from '../environment.js';
import { Refusal } from '../failure.js';
import { clientProcess, isAncestor, isSameProcess } from '../identity/processes.js';
import {
  allSessions,
  forgetOldSessions,
  othersNamed,
  type SessionFacts,
} from '../identity/sessions.js';
import { clearedBefore, endedBefore, succeed } from '../identity/succession.js';
import { idsInEnvironment } from '../identity/surroundings.js';
import { linksIn } from '../workspace/file-names.js';
import { placeIn } from '../workspace/place.js';
import type { Reply } from './adapter.js';
import { leftBehind } from './left-behind.js';
import { firstTime } from './mail-marks.js';
import type { ProjectVisit } from './visit.js';
import { briefing, lostInClear, nameWasTaken, unsureAfterClear } from './wording.js';

/** Ends the session of a tool that crashed, which would otherwise be listed for ever. */
const IDLE_TIMEOUT_SECONDS = 86_400;

/** The warnings of a start that mean an agent is not kept apart from others as it would think. */
const WORTH_SAYING = ['name_in_use', 'similar_project'];

/** Starts the actor's agent, which from then on is the one that its id stands for. */
export async function startAs(
  { actor, client, event, project, call }: ProjectVisit,
  agent_name: string | undefined,
): Promise<StartAnswer> {
  const answer = await call('start_session', {
    agent_name,
    session_id: actor.id,
    program: client.program,
    model: event.model,
    idle_timeout_seconds: IDLE_TIMEOUT_SECONDS,
    ...placeIn(project),
  });
  actor.remember(answer.agent.agent_name, { goesBy: true });
  return answer;
}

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

/** The name that was asked for, with a number if it only came down from a session that still has it. */
function ownVersionOf(asked: string, facts: SessionFacts, { client }: ProjectVisit): string {
  const isPassedDown = ({ id, process }: SessionFacts): boolean =>
    client.sharesEnvironment ??
    (idsInEnvironment().includes(id) ||
      (!isSameProcess(process, facts.process) && isAncestor(process)));
  if (!othersNamed(asked, facts).some(isPassedDown)) return asked;
  for (let number = 2; ; number++) {
    const name = `${cut(asked, LIMITS.nameCharacters - 4)}-${number}`;
    if (othersNamed(name, facts).length === 0) return name;
  }
}

/** Notes who the session is, before the service is asked, and gives what must be said about that. */
function identify(visit: ProjectVisit): string[] {
  const { actor, client, event, project } = visit;
  const known = actor.session.read();
  const asked = variable('AGENT_MAIL_AGENT');
  const process = clientProcess();
  const goesOn = known && !known.endedAt && isSameProcess(known.process, process);
  const facts: SessionFacts = {
    id: event.sessionId,
    program: client.program,
    project,
    links: project.root ? linksIn(project.root) : [],
    process,
    startedAt: goesOn ? known.startedAt : Date.now(),
    asked,
    name: asked === undefined || asked === known?.asked ? known?.name : undefined,
    names: known?.names ?? [],
    released: goesOn ? known.released : undefined,
  };
  const afterEnd = client.adapter.clearsByEnding ? endedBefore : () => [];
  const before = known ? [] : (event.isClear ? clearedBefore : afterEnd)(facts);
  if (before.length === 1) {
    succeed(before[0]!, facts);
    return [];
  }
  const own = facts.name ?? (asked && ownVersionOf(asked, facts, visit));
  actor.session.write({ ...facts, name: own });
  return [
    ...(asked && !facts.name && own !== asked ? [nameWasTaken(asked, own!)] : []),
    ...(before.length > 1 ? [unsureAfterClear(before.map(({ name }) => name!))] : []),
  ];
}

/** Takes back what a /clear released, where the client reported it as an end. */
async function reserveAgain(
  { actor, call }: ProjectVisit,
  { agent, reservations }: StartAnswer,
): Promise<string[]> {
  const released = actor.session.read()?.released ?? [];
  const secondsLeft = ({ expires_at }: Reservation): number =>
    Math.ceil((Date.parse(expires_at) - Date.now()) / 1000);
  const live = released.filter((each) => secondsLeft(each) > 0);
  const lost: string[] = [];
  // Those that were reserved together, since a reserve is all or none.
  for (const group of groupBy(
    live,
    ({ created_at, exclusive }) => `${created_at} ${exclusive}`,
  ).values()) {
    const paths = group.map(({ path }) => path);
    try {
      const granted = await call('reserve_files', {
        agent_name: agent.agent_name,
        paths,
        files: group.filter(({ is_file }) => is_file).map(({ path }) => path),
        exclusive: group[0]!.exclusive,
        reason: group[0]!.reason ?? undefined,
        ttl_seconds: Math.max(1, ...group.map(secondsLeft)),
      });
      reservations.push(...granted.reservations);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      lost.push(...paths);
    }
  }
  if (released.length > 0) actor.session.update({ released: undefined });
  return lost.length > 0 ? [lostInClear(lost)] : [];
}

/** Starts or resumes the session's agent, and tells it how things stand. */
export async function arrive(visit: ProjectVisit): Promise<Reply> {
  const { actor, project } = visit;
  forgetOldSessions();
  const isKnown = actor.session.read() !== undefined;
  const cautions = identify(visit);
  const answer = await startAs(visit, actor.session.read()?.name);
  const isSuccessor = !isKnown && allSessions().some(({ next }) => next === actor.sessionId);
  for (const { code, detail } of answer.warnings ?? []) {
    // The session that /clear replaced is no other.
    if (WORTH_SAYING.includes(code) && !(code === 'name_in_use' && isSuccessor))
      cautions.push(detail);
  }
  cautions.push(...(await reserveAgain(visit, answer)));
  firstTime('announced', actor, [...answer.inbox.attention, ...answer.inbox.messages]);
  return {
    context: briefing(answer, project, [...cautions, ...(await leftBehind(visit, answer))]),
    notice: cautions.length > 0 ? `agent-mail: ${cautions.join(' ')}` : undefined,
  };
}
