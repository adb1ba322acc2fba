import type { StartAnswer } from '../../sessions/sessions.answers.js';
import { variable } from '../environment.js';
import { Actor, BRIEFED } from '../identity/actor.js';
import { clientProcess, isAncestor, isSameProcess } from '../identity/processes.js';
import { numbered, othersNamed, type SessionFacts } from '../identity/sessions.js';
import { clearedBefore, endedBefore, succeed } from '../identity/succession.js';
import { idsInEnvironment } from '../identity/surroundings.js';
import { placeIn } from '../workspace/place.js';
import type { ProjectVisit } from './visit.js';
import { guessedAfterClear, nameWasTaken, unsureAfterClear } from './wording.js';

/** Ends the session of a tool that crashed, which would otherwise be listed for ever. */
const IDLE_TIMEOUT_SECONDS = 86_400;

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

/** The name that was asked for, with a number if it only came down from a session that still has it. */
function ownVersionOf(asked: string, facts: SessionFacts, { client }: ProjectVisit): string {
  const isPassedDown = ({ id, process }: SessionFacts): boolean =>
    client.sharesEnvironment ??
    (idsInEnvironment().includes(id) ||
      (!isSameProcess(process, facts.process) && isAncestor(process)));
  return othersNamed(asked, facts).some(isPassedDown) ? numbered(asked, facts) : asked;
}

/** A prompt in a session that was thought cleared shows that another terminal was. That one is renamed. */
export async function takeBackName(visit: ProjectVisit): Promise<void> {
  const { actor, client, event } = visit;
  const { next, name } = actor.session.read() ?? {};
  if (!client.sharesEnvironment || event.moment !== 'prompt' || !next) return;
  const successor = Actor.withId(next);
  const taker = successor?.session.read();
  if (!successor || !taker || taker.endedAt || !name || taker.name !== name) return;
  successor.session.update({ names: [] });
  await startAs({ ...visit, actor: successor }, numbered(name, taker));
  successor.session.unclaim(BRIEFED);
}

/** Notes who the session is, before the service is asked, and gives what must be said about that. */
export function identify(visit: ProjectVisit): string[] {
  const { actor, client, event, project } = visit;
  const known = actor.session.read();
  const asked = variable('AGENT_MAIL_AGENT');
  const process = clientProcess(client.process);
  const goesOn = known && !known.endedAt && isSameProcess(known.process, process);
  const facts: SessionFacts = {
    id: event.sessionId,
    program: client.program,
    project,
    process,
    startedAt: goesOn ? known.startedAt : Date.now(),
    arrivedAt: goesOn ? known.arrivedAt : undefined,
    asked,
    name: asked === undefined || asked === known?.asked ? known?.name : undefined,
    names: known?.names ?? [],
    released: goesOn || known?.hasCrashed ? known.released : undefined,
    reopened: known?.reopened,
  };
  const afterEnd = client.adapter.clearsByEnding ? endedBefore : () => [];
  const before = known ? [] : (event.isClear ? clearedBefore : afterEnd)(facts);
  if (before.length === 1) {
    succeed(before[0]!, facts);
    return client.sharesEnvironment ? [guessedAfterClear(before[0]!.name!)] : [];
  }
  const own = facts.name ?? (asked && ownVersionOf(asked, facts, visit));
  actor.session.write({ ...facts, name: own });
  return [
    ...(asked && !facts.name && own !== asked ? [nameWasTaken(asked, own!)] : []),
    ...(before.length > 1 ? [unsureAfterClear(before.map(({ name }) => name!))] : []),
  ];
}
