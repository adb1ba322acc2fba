import { hostname } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Agent } from '../../agents/agents.answers.js';
import type { Caller } from '../../api/contract.js';
import { entry } from '../../core/collections.js';
import { isSameName } from '../../core/text.js';
import { isReplaying } from '../guard/new-changes.js';
import { IN_SHELL } from '../identity/actor.js';
import { namedAgent } from '../identity/surroundings.js';
import { quickCalls } from '../service/quick-call.js';
import type { Effect } from '../shell/effects.js';
import { findCheckout } from '../workspace/checkout.js';
import { isFolder, onThisDisk } from '../workspace/disk.js';
import { gitIn } from '../workspace/git.js';
import { distinct, othersReservations, type Clash } from '../workspace/others-reservations.js';
import { worksIn } from '../workspace/place.js';
import { editedPaths, shellFolderOf, textOf } from './tool-input.js';
import type { Visit } from './visit.js';
import { commitDenial, denial } from './wording.js';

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
  const agent = await holder();
  if (touch.kind === 'discard') return agent.checkout !== null && !worksIn(agent, project);
  return isWorkOf(agent, touch);
}

/** Why the tool must not run: it would change files that other agents hold. */
export async function objectionTo(visit: Visit): Promise<string | undefined> {
  const { actor, client, endpoint, event, project } = visit;
  const effects = await effectsOf(visit);
  const ownNames = async (call: Caller): Promise<string[]> =>
    [await actor.ownNames(call), namedAgent([actor]) ?? []].flat();
  const links = actor.session.read()?.links ?? [];
  const holders = new Map<string, Promise<Agent>>();
  const clashes: Clash<Effect>[] = [];
  for (const clash of await othersReservations({ endpoint, project, links, ownNames }, effects)) {
    const name = clash.reservation.agent_name;
    const ask = async (): Promise<Agent> =>
      (await quickCalls(endpoint, clash.project)('get_agent', { name })).agent;
    if (!(await isHarmless(clash, () => entry(holders, `${name} ${clash.project.name}`, ask))))
      clashes.push(clash);
  }
  if (clashes.length === 0) return undefined;
  actor.notes.unclaim(IN_SHELL);
  if (!visit.speaksForEvent()) return undefined;
  if (clashes.some(({ touch }) => touch.kind !== 'commit'))
    return denial(distinct(clashes), client.adapter.editTools.includes(event.tool.name));
  return commitDenial(
    distinct(clashes),
    isReplaying(findCheckout(dirname(clashes[0]!.touch.path))!),
  );
}
