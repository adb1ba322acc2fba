// Gathers what `denial.rules.ts` decides on, from the disk, the service and git.
import { dirname } from 'node:path';
import type { Agent } from '../../agents/agents.answers.js';
import type { Caller } from '../../api/contract.js';
import { chunksOf, entry, groupBy, unique } from '../../common/collections.js';
import { isSameName, normalise, unstorable } from '../../common/text.js';
import type { Conflict } from '../../files/files.answers.js';
import type { DenialInput } from '../../files/files.inputs.js';
import { LIMITS } from '../../protocol/limits.js';
import type { AgentAnswer } from '../../sessions/sessions.answers.js';
import { findCheckout } from '../checkout/checkout.js';
import { type Link, namesOf, type ProjectFile, throughLinks } from '../checkout/file-names.js';
import { gitIn } from '../checkout/git.js';
import { conflictedIn } from '../checkout/new-changes.js';
import { worksElsewhere, worksIn, worksOnThisMachine } from '../checkout/place.js';
import type { Project } from '../checkout/project.js';
import type { Endpoint } from '../service-client/endpoint.js';
import { plainCalls, quickCalls } from '../service-client/quick-call.js';
import type { Effect } from '../shell/effects.js';
import { isFolder, realPath, withRealFolder } from '../system/disk.js';
import { ignoreUnknownProject, ignoreUnreachable } from '../system/failure.js';
import { type Clash, dependsOnHolder, isDenied, isOthers } from './denial.rules.js';

/** The hook waits for this report before it denies the tool, so the timeout is short. */
const REPORT_TIMEOUT_MS = 500;

/** Who is about to change files, and from where. */
export interface Changer {
  endpoint: Endpoint;
  project?: Project;
  /** The links that git tracks in `project`. */
  links: Link[];
  /** Whether another checkout's project may be asked. Without this, any may. */
  mayJoin?: (project: Project) => boolean;
  ownNames(call: Caller): Promise<string[]>;
}

export const timeSince = (at: number): number =>
  Math.max(0, Math.min(Math.floor(Date.now() - at), LIMITS.msAgo));

/** As the service gives a path back. */
export const tidied = (path: string): string =>
  normalise(path).replaceAll('\\', '/').replace(/^\.\//, '');

/** One path that the service refuses must not fail the rest. The prefix keeps a name such as !notes.txt from being read as anything but a file's. */
export const sendableFiles = (files: string[]): string[] =>
  unique(files)
    .map((file) => `./${file.toWellFormed()}`)
    .filter((path) => Buffer.byteLength(path) <= LIMITS.pathBytes && !unstorable(path));

/** The reservations as they are now, or as they were at the time `at`. */
export async function exclusiveReservationsOn(
  call: Caller,
  files: string[],
  at?: number,
): Promise<Conflict[]> {
  const conflicts: Conflict[] = [];
  for (const some of chunksOf(sendableFiles(files), LIMITS.pathsPerCall)) {
    const answer = await call('check_files', {
      paths: some,
      // Only an exclusive reservation conflicts with a shared one.
      exclusive: false,
      literal: true,
      ms_ago: at && timeSince(at),
    }).catch(ignoreUnknownProject);
    conflicts.push(...(answer?.conflicts ?? []));
  }
  return conflicts;
}

/** Whether a commit is on the holder's branch, or on one named after it. True if that cannot be told. */
function madeCommit(holder: Agent, { path, commit }: Effect): boolean {
  const { agent_name, checkout, branch } = holder;
  if (!commit) return false;
  if (!branch) {
    const isHere = checkout && isFolder(checkout) && worksOnThisMachine(holder);
    return !isHere || gitIn(checkout)('merge-base', '--is-ancestor', commit, 'HEAD') !== undefined;
  }
  const git = gitIn(findCheckout(dirname(path))!.root);
  const refs = git('for-each-ref', '--format=%(refname)', '--contains', commit)?.split('\n') ?? [];
  return refs.some(
    (ref) =>
      ref.endsWith(`/${branch}`) || ref.split('/').some((name) => isSameName(name, agent_name)),
  );
}

/** Those of one project's clashes that deny their change. It asks about a holder only where that matters. */
export async function deniedAmong(call: Caller, clashes: Clash[]): Promise<Clash[]> {
  const agents = new Map<string, Promise<AgentAnswer | undefined>>();
  const denied: Clash[] = [];
  const conflicted = new Map<string, Set<string>>();
  const isConflicted = ({ path }: Effect): boolean => {
    const checkout = findCheckout(dirname(path));
    return (
      !!checkout &&
      entry(conflicted, checkout.root, () => conflictedIn(checkout)).has(withRealFolder(path))
    );
  };
  for (const given of clashes.filter(isOthers)) {
    const clash = { ...given, isConflicted: isConflicted(given.effect) };
    const name = clash.reservation.agent_name;
    const ask = (): Promise<AgentAnswer | undefined> =>
      call('get_agent', { name }).catch(ignoreUnreachable);
    const agent = dependsOnHolder(clash) ? (await entry(agents, name, ask))?.agent : undefined;
    const holder = agent && {
      worksElsewhere: worksElsewhere(agent, clash.project),
      worksHere: worksIn(agent, clash.project),
      madeCommit: madeCommit(agent, clash.effect),
    };
    if (isDenied(clash, holder)) denied.push(clash);
  }
  return denied;
}

/** Each name that a file has, in any project, and through any link. */
function filesOf({ project: own, links }: Changer, effect: Effect): ProjectFile[] {
  const { path, followsLink } = effect;
  return unique([withRealFolder(path), ...(followsLink ? [realPath(path)] : [])])
    .flatMap((spelling) => namesOf(spelling, own))
    .flatMap(({ project, path }) =>
      [path, ...throughLinks(path, project.name === own?.name ? links : [])].map((name) => ({
        project,
        path: name,
      })),
    );
}

/** What denies these changes: each reservation once for each file, under the first of its names. */
export async function findDenials(changer: Changer, effects: Effect[]): Promise<Clash[]> {
  const files = effects.flatMap((effect) =>
    filesOf(changer, effect).map((file) => ({ ...file, effect })),
  );
  const denied: Clash[] = [];
  for (const ofProject of groupBy(files, ({ project }) => project.name).values()) {
    const { project: asked } = ofProject[0]!;
    if (asked.name !== changer.project?.name && changer.mayJoin?.(asked) === false) continue;
    const call = quickCalls(changer.endpoint, asked);
    const conflicts = await exclusiveReservationsOn(
      call,
      ofProject.map(({ path }) => path),
    );
    if (conflicts.length === 0) continue;
    const ownNames = await changer.ownNames(call);
    const byPath = groupBy(ofProject, ({ path }) => tidied(path));
    const clashes = conflicts.flatMap((conflict) =>
      (byPath.get(tidied(conflict.path)) ?? [ofProject[0]!]).map(({ project, effect }) => ({
        ...conflict,
        project,
        effect,
        ownNames,
      })),
    );
    denied.push(...(await deniedAmong(call, clashes)));
  }
  const alike = groupBy(denied, ({ effect, reservation }) => `${reservation.id} ${effect.path}`);
  return [...alike.values()].map(([first]) => first!);
}

/** The fields by which a report names clashes. */
export const heldFilesOf = (clashes: Clash[]): { paths: string[]; reservation_ids: number[] } => ({
  paths: unique(clashes.map(({ path }) => `./${tidied(path)}`)),
  reservation_ids: unique(clashes.map(({ reservation }) => reservation.id)),
});

/** Lets the dashboard show who is blocked. The denial stands whatever comes of this. */
export async function reportDenial(
  endpoint: Endpoint,
  kind: DenialInput['kind'],
  clashes: Clash[],
): Promise<void> {
  const byProject = groupBy(clashes.slice(0, LIMITS.pathsPerCall), ({ project }) => project.name);
  await Promise.allSettled(
    [...byProject.values()].map(async (own) => {
      const { project, ownNames } = own[0]!;
      const agent_name = ownNames.at(-1);
      const call = plainCalls(endpoint, project, { timeoutMs: REPORT_TIMEOUT_MS });
      if (agent_name) await call('report_denial', { agent_name, kind, ...heldFilesOf(own) });
    }),
  );
}
