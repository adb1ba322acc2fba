// Starts or resumes a session's agent, and gathers what its briefing must say.
import { groupBy } from '../../common/collections.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import { hookBriefing } from '../../wording/briefing.js';
import { cannotRemember, whatWasLeft } from '../../wording/hook-texts.js';
import { gapIn } from '../checkout/gaps.js';
import { worksIn } from '../checkout/place.js';
import type { Reply } from '../clients/adapter.js';
import { olderServiceAt } from '../service-client/health.js';
import { Actor } from '../session/actor.js';
import { idsInEnvironment } from '../session/callers.js';
import { endUnwatched } from '../session/ending.js';
import {
  type Identified,
  identify,
  nameForMistakenSuccessor,
  namesakes,
} from '../session/identity.rules.js';
import { hasStarted, latestFirst } from '../session/session.state.js';
import {
  journalOf,
  listSession,
  openSessions,
  recentSessions,
  tidyLists,
} from '../session/sessions.js';
import { teamOf } from '../session/team.js';
import { mailKey } from '../session/telling.rules.js';
import { NOTES_FOLDER, variable } from '../system/environment.js';
import { isRefusal } from '../system/failure.js';
import { clientProcess, isAncestor, isSameProcess } from '../system/processes.js';
import type { ProjectHook } from './hook.js';
import { startAs } from './naming.js';
import { addSections, markShown } from './notices.js';
import { takeBack } from './taking-back.js';

/** The warnings of a start that mean an agent is not kept apart from others as it would think. */
const WORTH_SAYING = ['name_in_use', 'similar_project'];
const MOST_GONE_AGENTS = 3;

/** Renames the session that took this one's name, if a prompt here shows that it should not have. */
async function takeBackName(hook: ProjectHook): Promise<void> {
  const { actor, client, event } = hook;
  const { next } = actor.session;
  const successor =
    client.sharesEnvironment && event.moment === 'prompt' && next && Actor.withId(next);
  if (!successor) return;
  const { names } = successor.session;
  const name = nameForMistakenSuccessor(actor.session, successor.session, openSessions());
  if (!name) return;
  await startAs({ ...hook, actor: successor }, name);
  const left = names.filter((each) => each !== name);
  successor.append(...left.map((each) => ({ type: 'name-left', name: each }) as const));
  successor.append({ type: 'briefing-lost' });
}

/** Records who the session is, before the service is asked. */
function begin({ actor, client, event, project }: ProjectHook): Identified {
  const { program, adapter, sharesEnvironment } = client;
  const own = { id: actor.sessionId, program, project };
  const [asked, process] = [variable('AGENT_MAIL_AGENT'), clientProcess(client.process)];
  const sessions = recentSessions(project.root);
  const launchers = (asked ? namesakes(asked, own, sessions) : [])
    .filter((each) => !isSameProcess(each.process, process) && isAncestor(each.process))
    .map(({ id }) => id);
  const arrival = {
    ...own,
    process,
    asked,
    sharesEnvironment,
    isClear: event.isClear,
    clearsByEnding: adapter.clearsByEnding,
    launchers: [...launchers, ...idsInEnvironment()],
  };
  const identified = actor.decide((known, now) => identify(known, now, arrival, sessions));
  if (identified.predecessor)
    journalOf(identified.predecessor).append({ type: 'replaced', next: own.id });
  listSession(own.id);
  return identified;
}

/** What the agents that last worked in this checkout, and have gone, still hold or owe. */
async function leftBehind(
  { project, call }: ProjectHook,
  { agent, agents }: StartAnswer,
): Promise<string[]> {
  const here = recentSessions(project.root).filter(
    (each) => each.project.root === project.root && each.name,
  );
  const running = new Set(agents.map(({ agent_name }) => agent_name));
  const present = here.filter((each) => running.has(each.name!) && each.isLive);
  const gone = here
    .filter(({ name }) => name !== agent.agent_name && !present.some((each) => each.name === name))
    .sort(latestFirst);
  const lines: string[] = [];
  for (const [name, [last]] of [...groupBy(gone, (each) => each.name!)].slice(
    0,
    MOST_GONE_AGENTS,
  )) {
    const left = await call('get_agent', { name }).catch((error: unknown) => {
      if (!isRefusal(error, 'unknown_agent')) throw error;
    });
    // Its name may have been taken up elsewhere.
    if (left && worksIn(left.agent, project)) lines.push(...whatWasLeft(left, last!.lost));
  }
  return lines;
}

export async function arrive(hook: ProjectHook): Promise<Reply> {
  const { actor, endpoint, project } = hook;
  await takeBackName(hook);
  const { cautions, predecessor } = begin(hook);
  if (!hasStarted(actor.session)) cautions.push(cannotRemember(NOTES_FOLDER));
  await endUnwatched(hook, project);
  tidyLists(project.root);
  const [answer, older] = await Promise.all([
    startAs(hook, actor.session.name),
    olderServiceAt(endpoint),
  ]);
  actor.append({ type: 'arrived', serviceTime: answer.agent.last_active_at! });
  cautions.push(...[older ?? [], gapIn(project) ?? []].flat());
  for (const { code, detail } of answer.warnings ?? []) {
    // The session that /clear replaced is no other.
    const isMoot = code === 'name_in_use' && predecessor;
    const isSplit = code === 'path_ambiguous' && answer.project.created;
    if (isSplit || (WORTH_SAYING.includes(code) && !isMoot)) cautions.push(detail);
  }
  cautions.push(...(await takeBack(hook, answer)));
  const news = [...cautions, ...(await leftBehind(hook, answer))];
  const [{ agent_name }, mail] = [
    answer.agent,
    [...answer.inbox.attention, ...answer.inbox.messages],
  ];
  actor.firstTime('new-mail', mail, mailKey);
  await addSections(hook, agent_name, mail);
  const context = hookBriefing(answer, teamOf(project, answer), news, (other) =>
    worksIn(other, project),
  );
  await markShown(hook, agent_name, mail, context);
  return {
    context,
    notice: cautions.length > 0 ? `agent-mail: ${cautions.join(' ')}` : undefined,
  };
}
