import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute, join, relative } from 'node:path';
import { definedOf, unique } from '../../common/collections.js';
import { quoted } from '../../common/plain-text.js';
import { canonicalName } from '../../protocol/project-name.js';
import { idFilesOfClone } from '../checkout/checkout-id.js';
import { type Checkout, findCheckout } from '../checkout/checkout.js';
import { requireGit } from '../checkout/git.js';
import { belongsTo, noteInit } from '../checkout/joining.js';
import { committedName, PROJECT_FILE, projectOf } from '../checkout/project.js';
import { CLIENT_NAMES, type ClientName } from '../clients/clients.js';
import type { Setup } from '../clients/part.js';
import { below } from '../system/disk.js';
import type { SharedFlags } from '../system/environment.js';
import { wrongUsage } from '../system/failure.js';
import { print, printJson, warn } from '../system/terminal.js';
import { advise, checkService } from './advice.js';
import { type Change, changeOf } from './change.js';
import { guardPlaces } from './guard/guard-places.js';
import { editing } from './json-document.js';
import { findLauncher } from './launcher.js';
import { markedLines } from './marked-lines.js';
import { type Placed, Plan } from './plan.js';
import { type ClientPart, clientsInUse, hasPart, isSamePart, Wiring } from './wiring.js';

interface InitFlags extends SharedFlags {
  user?: boolean;
  allowTools: boolean;
  dryRun?: boolean;
  remove?: boolean;
  check?: string;
}

/** A folder's path would mean nothing on another machine, so a repository with no remote gets a name. */
function repositoryName(checkout: Checkout): string {
  const { name } = projectOf(checkout);
  if (!isAbsolute(name)) return name;
  const words = basename(name, '.git').match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...words, randomBytes(4).toString('hex')].join('-').toLowerCase();
}

function projectFile(checkout: Checkout, { project: givenName, check }: InitFlags): Change[] {
  if (check?.trim() === '')
    throw wrongUsage('--check is empty.', 'Give a command, such as "npm ci && npm test".');
  if (givenName !== undefined && (/^([.~]|\s*$)/.test(givenName) || isAbsolute(givenName)))
    throw wrongUsage('For init, --project is a name that every clone will share, not a folder.');
  const repo = givenName ? canonicalName(givenName) : repositoryName(checkout);
  const path = join(checkout.root, PROJECT_FILE);
  const given = Object.entries(definedOf({ repo: givenName && repo, check: check?.trim() }));
  const setting = editing(path, (document) =>
    given.forEach(([name, value]) => document.set([name], value)),
  );
  const fresh = `${JSON.stringify({ repo, ...Object.fromEntries(given) }, null, 2)}\n`;
  return changeOf(path, (text) => (!text ? fresh : given.length > 0 ? setting(text) : text));
}

/** Keeps the files that are this clone's own out of its commits. */
function excluding({ commonDir }: Checkout, parts: ClientPart[]): Placed[] {
  const lines = unique(parts.filter(({ isLocal }) => isLocal).map(({ file }) => `/${file}`));
  const path = join(commonDir, 'info/exclude');
  const marking = {
    begin: '# agent-mail: settings for this clone alone',
    blank: '',
    linesFor: () => lines,
  };
  return lines.length > 0 ? [{ ...markedLines('setting', path, marking), path }] : [];
}

function planAdding(
  plan: Plan,
  checkout: Checkout | undefined,
  parts: ClientPart[],
  setup: Setup,
  flags: InitFlags,
): void {
  if (!checkout) return plan.add(parts, setup);
  plan.changes.push(...projectFile(checkout, flags));
  plan.add([...parts, ...excluding(checkout, parts)], setup);
  const places = guardPlaces(checkout.root);
  const wanted = places.flatMap((each) => each.wanted);
  plan.remove(places.flatMap(({ stale }) => stale));
  plan.add(wanted, setup);
  for (const { root, trouble } of places)
    if (trouble) warn(`Commits in ${root} have no guard. ${trouble}`);
}

/** What the clients share goes with the last of them. */
function planRemoving(
  plan: Plan,
  checkout: Checkout | undefined,
  wiring: Wiring,
  clients: readonly ClientName[],
): void {
  const staying = wiring.wiredClients().filter((name) => !clients.includes(name));
  const needed = wiring.partsOf(staying);
  const parts = wiring
    .partsOf(clients)
    .filter((part) => !needed.some((other) => isSamePart(part, other)));
  if (!checkout) return plan.remove(parts);
  const { root, mainRoot, commonDir } = checkout;
  // The guard and the local settings serve every worktree.
  const isMainWired = mainRoot !== root && existsSync(join(mainRoot, PROJECT_FILE));
  const own = parts.filter(({ isLocal }) => !(isLocal && isMainWired));
  plan.remove([...own, ...excluding(checkout, own)]);
  if (staying.length > 0) return;
  plan.changes.push(...changeOf(join(root, PROJECT_FILE), () => undefined));
  if (isMainWired)
    return warn(
      `The guard stays, with the clone's own settings, as ${mainRoot} is still wired up. Run this there too.`,
    );
  plan.changes.push(
    ...idFilesOfClone(commonDir).flatMap((path) => changeOf(path, () => undefined)),
  );
  const places = guardPlaces(root);
  const isInside = ({ path }: { path: string }): boolean =>
    [root, mainRoot, commonDir].some((folder) => below(folder, path));
  const guards = places.flatMap(({ wanted, stale }) => [...wanted, ...stale]);
  plan.remove(guards.filter(isInside));
  for (const { path } of guards.filter((part) => !isInside(part) && hasPart(part)))
    warn(
      `The guard stays in ${path}, which other repositories may use. Delete its lines there when none does.`,
    );
}

function chooseClients(named: ClientName[], wiring: Wiring, folder: string): ClientName[] {
  return (
    [unique(named), wiring.wiredClients(), clientsInUse(folder)].find(
      ({ length }) => length > 0,
    ) ?? ['claude']
  );
}

function report({ changes }: Plan, root: string | undefined, flags: InitFlags): void {
  const listed = changes.map(({ action, path }) => ({
    action,
    path: root ? relative(root, path) : path,
  }));
  if (flags.json) return printJson({ changes: listed });
  const lines = listed.map(({ action, path }) =>
    flags.dryRun ? `would ${action} ${path}` : `${action}d ${path}`,
  );
  print(lines.join('\n') || 'Nothing to change.');
}

/** A name that came with the repository may be a stranger's choice, so the person is shown it. */
function joinProject(checkout: Checkout, { changes }: Plan, flags: InitFlags): void {
  const name = committedName(checkout)!;
  const isOwnChoice = changes.some(
    ({ path, action }) => basename(path) === PROJECT_FILE && (action === 'create' || flags.project),
  );
  if (!isOwnChoice && !belongsTo(checkout, name))
    warn(`This clone joins the project ${quoted(name, 200)}, which ${PROJECT_FILE} names.`);
  noteInit(checkout, name);
}

export async function init(named: ClientName[], flags: InitFlags): Promise<void> {
  const checkout = flags.user ? undefined : findCheckout('.');
  if (!checkout && !flags.user)
    throw wrongUsage('This folder is not in a git checkout.', 'Run `git init` first.');
  if (flags.user && (flags.project ?? flags.check) !== undefined)
    throw wrongUsage('--user installs for every project, so it takes no --project or --check.');
  if (checkout && !flags.remove) requireGit();
  const wiring = checkout ? Wiring.of(checkout) : Wiring.ofUser();
  const plan = new Plan();
  const finish = (): void => {
    if (!flags.dryRun) plan.apply();
    report(plan, checkout?.root, flags);
  };
  if (flags.remove) {
    planRemoving(plan, checkout, wiring, named.length > 0 ? named : CLIENT_NAMES);
    finish();
    const isUnwired = plan.changes.some(({ path }) => basename(path) === PROJECT_FILE);
    if (!checkout || !isUnwired || flags.dryRun) return;
    if (!existsSync(join(checkout.mainRoot, PROJECT_FILE))) noteInit(checkout, undefined);
    if (!flags.json)
      print(
        '\nCommit that. Run this in each other clone too, as git does not share its guard or its own settings.',
      );
    return;
  }
  const clients = chooseClients(named, wiring, checkout?.root ?? homedir());
  const parts = wiring.partsOf(clients);
  const setup = {
    launcher: findLauncher(checkout?.root),
    isUser: !checkout,
    allowsTools: flags.allowTools,
  };
  planAdding(plan, checkout, parts, setup, flags);
  finish();
  if (checkout && !flags.dryRun) joinProject(checkout, plan, flags);
  if (plan.changes.length > 0 && !flags.dryRun && !flags.json)
    advise(clients, parts, setup, checkout?.root);
  if (!flags.dryRun) await checkService(flags.url);
}
