import { hostname } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Agent } from '../../agents/agents.answers.js';
import type { Caller } from '../../api/contract.js';
import { entry, unique } from '../../common/collections.js';
import { isSameName } from '../../common/text.js';
import { ignoreUnreachable } from '../failure.js';
import { isReplaying } from '../guard/new-changes.js';
import { IN_SHELL } from '../identity/actor.js';
import { unmentioned } from '../identity/others-changes.js';
import { namedAgent } from '../identity/surroundings.js';
import { quickCalls } from '../service/quick-call.js';
import type { Effect } from '../shell/effects.js';
import { findCheckout } from '../workspace/checkout.js';
import { reportDenial } from '../workspace/denials.js';
import { isFolder, onThisDisk, realPath, withRealFolder } from '../workspace/disk.js';
import { namesOf } from '../workspace/file-names.js';
import { gitIn } from '../workspace/git.js';
import { mayJoin } from '../workspace/joining.js';
import { distinct, othersReservations, type Clash } from '../workspace/others-reservations.js';
import { worksElsewhere } from '../workspace/place.js';
import type { Project } from '../workspace/project.js';
import type { Reply } from './adapter.js';
import { knownLinks } from './known-links.js';
import { editedPaths, shellFolderOf, textOf } from './tool-input.js';
import { reserveForTurn } from './turn-reservations.js';
import type { Visit } from './visit.js';
import { alsoChanged, commitDenial, denial } from './wording.js';

/** A longer command is not read, so that the hook stays quick. */
const LONGEST_COMMAND = 256 * 1024;

async function effectsOf({
  client: { adapter },
  event: { tool, cwd },
  actor,
  project,
}: Visit): Promise<Effect[]> {
  const pathOf = (typed: string): string => resolve(cwd, onThisDisk(typed.replaceAll('\\', '/')));
  if (adapter.editTools.includes(tool.name))
    return editedPaths(tool.input).map((typed) => ({
      path: pathOf(typed),
      followsLink: true,
      kind: 'write',
    }));
  const command = adapter.shellTools.includes(tool.name) && textOf(tool.input.command);
  if (!command || command.length > LONGEST_COMMAND) return [];
  if (project) actor.notes.set(IN_SHELL, command);
  const { shellEffects } = await import('../shell/shell-effects.js');
  return shellEffects(command, pathOf(shellFolderOf(tool.input)), project);
}

/** Whether a commit is on the holder's branch, or on one named after it. True if that cannot be told. */
function isWorkOf(
  { agent_name, host, checkout, branch }: Agent,
  { path, commit }: Effect,
): boolean {
  if (!branch) {
    const isHere = host === hostname() && checkout && isFolder(checkout);
    return !isHere || gitIn(checkout)('merge-base', '--is-ancestor', commit!, 'HEAD') !== undefined;
  }
  const git = gitIn(findCheckout(dirname(path))!.root);
  const refs = git('for-each-ref', '--format=%(refname)', '--contains', commit!)?.split('\n') ?? [];
  return refs.some(
    (ref) =>
      ref.endsWith(`/${branch}`) || ref.split('/').some((name) => isSameName(name, agent_name)),
  );
}

/** Dropping changes harms only a holder in this checkout, and replaying its own commits is a merge. */
async function isHarmless(
  { touch, project, reservation }: Clash<Effect>,
  holder: () => Promise<Agent>,
): Promise<boolean> {
  if (isSameName(touch.agent ?? '', reservation.agent_name)) return true;
  if (touch.kind !== 'discard' && touch.kind !== 'replay') return false;
  const agent = await holder().catch(ignoreUnreachable);
  if (!agent) return false;
  if (touch.kind === 'discard') return worksElsewhere(agent, project);
  return isWorkOf(agent, touch);
}

async function clashesOf(visit: Visit, effects: Effect[]): Promise<Clash<Effect>[]> {
  const { actor, endpoint, project } = visit;
  const ownNames = async (call: Caller): Promise<string[]> =>
    [await actor.ownNames(call), namedAgent([actor]) ?? []].flat();
  const links = effects.length > 0 ? knownLinks(actor, project) : [];
  const holders = new Map<string, Promise<Agent>>();
  const clashes: Clash<Effect>[] = [];
  const toucher = { endpoint, project, links, ownNames, ...(visit.isUsers && { mayJoin }) };
  for (const clash of await othersReservations(toucher, effects)) {
    const name = clash.reservation.agent_name;
    const ask = async (): Promise<Agent> =>
      (await quickCalls(endpoint, clash.project)('get_agent', { name })).agent;
    if (!(await isHarmless(clash, () => entry(holders, `${name} ${clash.project.name}`, ask))))
      clashes.push(clash);
  }
  return clashes;
}

const kindOf = (clashes: Clash<Effect>[]): 'commit' | 'edit' =>
  clashes.every(({ touch }) => touch.kind === 'commit') ? 'commit' : 'edit';

function denialOf(clashes: Clash<Effect>[], isEdit: boolean): string {
  if (kindOf(clashes) === 'edit') return denial(distinct(clashes), isEdit);
  return commitDenial(
    distinct(clashes),
    isReplaying(findCheckout(dirname(clashes[0]!.touch.path))!),
  );
}

/** The files of the session's own checkout that are about to be written. */
async function writtenIn(own: Project, effects: Effect[]): Promise<string[]> {
  const files: string[] = [];
  for (const { kind, path, followsLink } of effects) {
    const real = kind === 'write' && (followsLink ? realPath(path) : withRealFolder(path));
    const name = real
      ? (await namesOf(real, own)).find(({ project }) => project === own)
      : undefined;
    if (name) files.push(name.path);
  }
  return unique(files);
}

/** Denies a tool that would change files that other agents hold. */
export async function checkTool(visit: Visit): Promise<Reply> {
  const { actor, client, endpoint, event, project } = visit;
  const isEdit = client.adapter.editTools.includes(event.tool.name);
  const deny = (refusal: string): Reply => {
    actor.notes.unclaim(IN_SHELL);
    return visit.speaksForEvent() ? { refusal } : {};
  };
  const effects = await effectsOf(visit);
  const clashes = await clashesOf(visit, effects);
  if (clashes.length > 0) {
    await reportDenial(endpoint, kindOf(clashes), distinct(clashes));
    return deny(denialOf(clashes, isEdit));
  }
  if (!project?.root) return {};
  const files = await writtenIn(project, effects);
  const lost = await reserveForTurn(
    { ...visit, project, call: quickCalls(endpoint, project) },
    files,
  );
  if (lost.length > 0) return deny(denial(lost, isEdit));
  const shared = client.adapter.takesContext.includes('beforeTool')
    ? unmentioned(actor.session, files)
    : [];
  return shared.length > 0 ? { context: alsoChanged(shared) } : {};
}
