import { randomBytes } from 'node:crypto';
import { basename, isAbsolute, join, relative } from 'node:path';
import { CLIENT_NAMES, CLIENTS, type ClientName } from '../clients/clients.js';
import type { SharedFlags } from '../commands/context.js';
import { wrongUsage } from '../failure.js';
import { print, printJson, warn } from '../output/text.js';
import { findCheckout, type Checkout } from '../workspace/checkout.js';
import { PROJECT_FILE, projectOf } from '../workspace/project.js';
import { changeOf, type Change, type Edit } from './change.js';
import { addGuard, removeGuard } from './guard-hook.js';
import { findLauncher } from './launcher.js';
import type { Part } from './part.js';
import { clientsInUse, isSamePart, partsOf, wiredClients } from './wiring.js';

interface InitFlags extends SharedFlags {
  dryRun?: boolean;
  remove?: boolean;
}

/** One change for each file, however many parts it holds. */
function changesOf(
  root: string,
  parts: Part[],
  editOf: (part: Part, path: string) => Edit,
): Change[] {
  return [...new Set(parts.map(({ file }) => file))].flatMap((file) => {
    const path = join(root, file);
    const edits = parts.filter((part) => part.file === file).map((part) => editOf(part, path));
    return changeOf(path, (text) => edits.reduce((edited, edit) => edit(edited), text));
  });
}

/** A folder's path would mean nothing on another machine, so a repository with no remote gets a name. */
async function repositoryName(checkout: Checkout): Promise<string> {
  const { name } = await projectOf(checkout);
  if (!isAbsolute(name)) return name;
  const words = basename(name, '.git').match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...words, randomBytes(4).toString('hex')].join('-').toLowerCase();
}

async function planAdding(
  checkout: Checkout,
  clients: ClientName[],
  givenName: string | undefined,
): Promise<Change[]> {
  const { root } = checkout;
  if (givenName !== undefined && (/^([.~]|\s*$)/.test(givenName) || isAbsolute(givenName)))
    throw wrongUsage('For init, --project is a name that every clone will share, not a folder.');
  const launcher = findLauncher(root);
  const repo = givenName
    ? (await import('../../core/project-name.js')).canonicalName(givenName)
    : await repositoryName(checkout);
  const projectFile = `${JSON.stringify({ repo }, null, 2)}\n`;
  return [
    ...changeOf(join(root, PROJECT_FILE), (text) => (text && !givenName ? text : projectFile)),
    ...changesOf(root, partsOf(clients), (part, path) => part.add(path, launcher)),
    ...addGuard(root, launcher),
  ];
}

/** What the clients share goes with the last of them. */
function planRemoving(root: string, clients: readonly ClientName[]): Change[] {
  const staying = wiredClients(root).filter((name) => !clients.includes(name));
  const needed = partsOf(staying);
  const parts = partsOf(clients).filter((part) => !needed.some((other) => isSamePart(part, other)));
  const changes = changesOf(root, parts, (part, path) => part.remove(path));
  if (staying.length > 0) return changes;
  return [...changes, ...changeOf(join(root, PROJECT_FILE), () => undefined), ...removeGuard(root)];
}

function chooseClients(root: string, named: ClientName[]): ClientName[] {
  if (named.length > 0) return [...new Set(named)];
  return [wiredClients(root), clientsInUse(root)].find(({ length }) => length > 0) ?? ['claude'];
}

function adviseOn(root: string, clients: ClientName[]): void {
  const steps = [
    'Commit these files, so that other worktrees and clones have them. Run `agent-mail init` in each clone for its guard.',
    ...clients.map((name) => CLIENTS[name].setupNote),
    'Keep `agent-mail serve` running. `agent-mail doctor` checks it all.',
  ];
  print(['\nNext:', ...steps.map((step) => `- ${step}`)].join('\n'));
  if (!findLauncher(root).isPortable)
    warn(
      'The command is not on PATH, so these files name its path on this machine. Before you commit them, install it with `npm install --global` and run init again.',
    );
}

export async function init(named: ClientName[], flags: InitFlags): Promise<void> {
  const checkout = findCheckout('.');
  if (!checkout) throw wrongUsage('This folder is not in a git checkout.', 'Run `git init` first.');
  const { root } = checkout;
  const clients = flags.remove ? named : chooseClients(root, named);
  const changes = flags.remove
    ? planRemoving(root, named.length > 0 ? named : CLIENT_NAMES)
    : await planAdding(checkout, clients, flags.project);
  if (!flags.dryRun) for (const change of changes) change.apply();

  const listed = changes.map(({ action, path }) => ({ action, path: relative(root, path) }));
  if (flags.json) return printJson({ changes: listed });
  const lines = listed.map(({ action, path }) =>
    flags.dryRun ? `would ${action} ${path}` : `${action}d ${path}`,
  );
  print(lines.join('\n') || 'Nothing to change.');
  if (changes.length > 0 && !flags.dryRun && !flags.remove) adviseOn(root, clients);
}
