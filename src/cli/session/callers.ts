// Which session or subagent is running this command, commit or MCP call.
import type { Caller } from '../../api/contract.js';
import { unique } from '../../common/collections.js';
import type { Project } from '../checkout/project.js';
import type { Client } from '../clients/client.js';
import { CLIENTS } from '../clients/clients.js';
import { variable } from '../system/environment.js';
import { isAncestor } from '../system/processes.js';
import { digestOf } from '../system/short-digest.js';
import { Actor } from './actor.js';
import { hasStarted, type Session } from './session.state.js';
import { liveSessionsIn, openSessions } from './sessions.js';

type Runner = Pick<Client, 'program' | 'variables'>;

/** The clients that may be running a command. Any other program can name a session in AGENT_MAIL_SESSION_ID. */
const RUNNERS: Runner[] = [
  ...Object.values(CLIENTS),
  { program: '', variables: { session: ['AGENT_MAIL_SESSION_ID'] } },
];

const idsIn = ({ session = [] }: Client['variables']): string[] =>
  session.flatMap((name) => variable(name) ?? []);

export const idsInEnvironment = (): string[] =>
  RUNNERS.flatMap(({ variables }) => idsIn(variables));

/** More words than this tell no two commands apart any better. */
const MOST_WORDS = 1000;

/** Enough of a command's words to know it again by, and too little to give away a secret among them. */
export const wordsOf = (command: string): string[] =>
  unique(command.match(/[\p{L}\p{N}]+/gu)?.map((word) => digestOf(word).slice(-3)) ?? []).slice(
    0,
    MOST_WORDS,
  );

const actorsOf = (sessions: Session[]): Actor[] => sessions.map(({ id }) => new Actor(id));

/** The first of these ids that hooks have seen; else the last, which the service may know. */
export function actorAmong(ids: string[]): Actor | undefined {
  const seen = ids.flatMap((id) => Actor.withId(id) ?? []);
  return seen[0] ?? (ids.length > 0 ? new Actor(ids.at(-1)!) : undefined);
}

/** The live sessions that hooks have seen start in a checkout. */
export const actorsIn = (root: string): Actor[] => actorsOf(liveSessionsIn(root));

/** The actor that runs the command, if that is one of this client's. There are several when that cannot be told. */
function actorsUnder({ program, variables }: Runner, project: Project): Actor[] {
  const named = actorAmong(idsIn(variables));
  const isSeen = named && hasStarted(named.session);
  if ((isSeen && !named.session.end) || !variables.marker || !variable(variables.marker))
    return named ? [named] : [];
  const live = openSessions().filter((each) => each.program === program && each.isLive);
  const above = live.filter(({ process }) => isAncestor(process));
  if (isSeen) return above.length === 1 ? actorsOf(above) : [named];
  if (named) {
    // No hook has seen this id. Copilot CLI gives such a one to a subagent's shell.
    const delegating = above.filter(({ subagents }) => subagents.some(({ shell }) => shell));
    return delegating.length > 0 ? actorsOf(delegating) : [named];
  }
  const here = (above.length > 0 ? above : live).filter(
    (each) => each.project.root === project.root,
  );
  return actorsOf(here.length > 0 ? here : above);
}

const startOf = (actors: Actor[]): number =>
  Math.max(...actors.map(({ session }) => session.startedAt ?? 0));

/** The sessions that this process may be part of. When one client runs another, the inner began later. */
export function surroundingSessions(project: Project): Actor[] {
  const found = RUNNERS.map((client) => actorsUnder(client, project)).filter(
    ({ length }) => length > 0,
  );
  return found.sort((a, b) => startOf(b) - startOf(a))[0] ?? [];
}

const withSubagents = (actor: Actor): Actor[] => {
  const subagents = actor.isSubagent ? [] : actor.session.subagents;
  return [actor, ...subagents.map(({ subagent }) => new Actor(actor.sessionId, subagent))];
};

/** As `surroundingSessions`, for a shell command: the hook before it noted who was about to run what. */
export function surroundingActors(project: Project): Actor[] {
  const sessions = surroundingSessions(project);
  const inShell = sessions.flatMap(withSubagents).filter(({ state }) => state.shell);
  const words = wordsOf(process.argv.slice(2).join(' '));
  const running = inShell.filter(({ state: { shell } }) =>
    words.every((word) => shell?.words.includes(word)),
  );
  return [running, inShell].find(({ length }) => length > 0) ?? sessions;
}

/** Without those whose agents the service has ended, as it does a while after a crash. */
export async function withoutEnded(call: Caller, actors: Actor[]): Promise<Actor[]> {
  const agents = await Promise.all(actors.map((actor) => actor.agent(call)));
  return actors.filter((_, at) => agents[at]?.status !== 'ended');
}

/**
 * AGENT_MAIL_AGENT, unless the command only inherited it from its coding client. The session's current name then
 * counts.
 */
export function namedAgent(actors: Actor[]): string | undefined {
  const named = variable('AGENT_MAIL_AGENT');
  const isInherited = actors.some(({ session }) => session.name && session.asked === named);
  return isInherited ? undefined : named;
}

/** The names that these actors' calls go under. */
export async function namesOfActors(call: Caller, actors: Actor[]): Promise<string[]> {
  const counted = actors.length > 1 ? await withoutEnded(call, actors) : actors;
  const names = await Promise.all(counted.map((actor) => actor.name(call)));
  return unique(names.filter((name) => name !== undefined));
}
