import { dirname, resolve } from 'node:path';
import type { Caller } from '../../api/contract.js';
import { unique } from '../../common/collections.js';
import { commitDenial, denial } from '../../wording/denials.js';
import { alsoChanged } from '../../wording/hook-texts.js';
import { branchOf, findCheckout } from '../checkout/checkout.js';
import { type Link, linksIn, namesOf } from '../checkout/file-names.js';
import { mayJoin } from '../checkout/joining.js';
import { isReplaying } from '../checkout/new-changes.js';
import type { Project } from '../checkout/project.js';
import type { Reply } from '../clients/adapter.js';
import { runsPowerShell } from '../clients/client.js';
import { editedPaths, shellFolderOf, textOf } from '../clients/tool-input.js';
import { findDenials, reportDenial } from '../guard/clashes.js';
import type { Clash } from '../guard/denial.rules.js';
import { ASKS_FIRST, type Route } from '../service-client/routes.js';
import { namedAgent } from '../session/callers.js';
import { refusalFor } from '../session/identity.rules.js';
import { readOthersChanges } from '../session/sessions.js';
import type { Effect } from '../shell/effects.js';
import { onThisDisk, realPath, withRealFolder } from '../system/disk.js';
import { editOf, type Hook, hookIn, kindOfTool, ownToolOf, reachesAgent } from './hook.js';
import { reserveForTurn } from './turn-reservations.js';

/** A longer command is not read, so that the hook stays quick. */
const LONGEST_COMMAND = 256 * 1024;

export function isAllowed(hook: Hook): true | undefined {
  const own = ownToolOf(hook);
  return (hook.allowsTools && own && own.name !== ASKS_FIRST) || undefined;
}

/** Fills in the caller's name: one MCP server may serve several sessions, and all their subagents. */
function beforeOwnTool(hook: Hook, { name: operation, actor: field }: Route): Reply {
  const { actor, event } = hook;
  const { input } = event.tool;
  const given = field && textOf(input[field]);
  const name = given ?? actor.knownName;
  const refusal = name && refusalFor(actor, name, operation, input);
  if (refusal) return { refusal: `agent-mail: ${refusal}` };
  // The MCP server cannot know that a subagent works in a worktree of its own.
  const own = operation === 'finish_task' && actor.isSubagent && findCheckout(event.cwd);
  const isApart =
    own && actor.session.worktrees.includes(own.root) && !input.branch && !input.commit;
  const filled = {
    ...(field && name && !given && { [field]: name }),
    ...(isApart && branchOf(own) && { branch: branchOf(own) }),
  };
  return {
    input: Object.keys(filled).length > 0 ? { ...input, ...filled } : undefined,
    allows: isAllowed(hook),
  };
}

async function effectsOf(hook: Hook): Promise<Effect[]> {
  const { tool, cwd } = hook.event;
  const pathOf = (typed: string): string => resolve(cwd, onThisDisk(typed.replaceAll('\\', '/')));
  if (kindOfTool(hook) === 'edit')
    return editedPaths(tool.input).map((typed) => ({
      path: pathOf(typed),
      followsLink: true,
      kind: 'write',
    }));
  const command = kindOfTool(hook) === 'shell' && textOf(tool.input.command);
  if (!command || command.length > LONGEST_COMMAND) return [];
  const { shellEffects } = await import('../shell/shell-effects.js');
  const script = { command, isPowerShell: runsPowerShell(hook.client, tool.name) };
  return shellEffects(script, pathOf(shellFolderOf(tool.input)), hook.project);
}

/** The links that git tracks. Asking git would slow each edit, so only the first after a start does. */
function linksFor({ actor, project }: Hook): Link[] {
  if (!project?.root) return [];
  const known = actor.session.links;
  const links = known ?? linksIn(project.root);
  if (!known) actor.append({ type: 'links-listed', links });
  return links;
}

/** The files of the session's own checkout that are about to be written. */
const writtenIn = (own: Project, effects: Effect[]): string[] =>
  unique(
    effects
      .filter(({ kind }) => kind === 'write')
      .flatMap(({ path, followsLink }) =>
        namesOf((followsLink ? realPath : withRealFolder)(path), own),
      )
      .filter(({ project }) => project === own)
      .map(({ path }) => path),
  );

function deny(hook: Hook, clashes: Clash[], isCommit = false): Reply {
  hook.actor.append({ type: 'tool-denied' });
  if (!hook.isToAnswer()) return {};
  if (!isCommit) return { refusal: denial(clashes, kindOfTool(hook) === 'edit') };
  const checkout = findCheckout(dirname(clashes[0]!.effect.path))!;
  return { refusal: commitDenial(clashes, isReplaying(checkout)) };
}

/** Says once for each file that others have unmerged changes to it. */
function mentionOthersChanges(hook: Hook, files: string[]): Reply {
  const { actor } = hook;
  if (files.length === 0 || !reachesAgent(hook)) return {};
  const changes = readOthersChanges(actor.sessionId, files);
  const shared = files
    .map((path) => ({
      path,
      who: changes.filter(({ paths }) => paths.includes(path)).map(({ who }) => who),
    }))
    .filter(({ who }) => who.length > 0);
  const fresh = actor.main.firstTime('others-changes', shared, ({ path }) => path);
  return fresh.length > 0 ? { context: alsoChanged(fresh) } : {};
}

/** Denies a tool that would change files that other agents hold. */
export async function beforeTool(hook: Hook): Promise<Reply> {
  const { actor, endpoint, project } = hook;
  const own = ownToolOf(hook);
  if (own) return beforeOwnTool(hook, own);
  const effects = await effectsOf(hook);
  if (effects.length === 0) return {};
  const ownNames = async (call: Caller): Promise<string[]> =>
    [await actor.ownNames(call), namedAgent([actor]) ?? []].flat();
  const changer = { endpoint, project, links: linksFor(hook), ownNames };
  const denied = await findDenials(hook.isUsers ? { ...changer, mayJoin } : changer, effects);
  if (denied.length > 0) {
    const isCommit = denied.every(({ effect }) => effect.kind === 'commit');
    await reportDenial(endpoint, isCommit ? 'commit' : 'edit', denied);
    return deny(hook, denied, isCommit);
  }
  if (!project?.root) return {};
  const files = writtenIn(project, effects);
  const lost = await reserveForTurn(hookIn(hook, project), files);
  if (lost.length > 0) return deny(hook, lost);
  const edit = editOf(hook);
  if (edit) actor.append({ type: 'edit-checked', edit });
  return mentionOthersChanges(hook, files);
}
