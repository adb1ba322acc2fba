import { chunksOf, groupBy, unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import { isSameName, normalise, unstorable } from '../../common/text.js';
import type { Caller } from '../../api/contract.js';
import type { Conflict } from '../../files/files.answers.js';
import { ignoreUnknownProject, ignoreUnreachable } from '../failure.js';
import type { Endpoint } from '../service/endpoint.js';
import { quickCalls } from '../service/quick-call.js';
import { realPath, withRealFolder } from './disk.js';
import { namesOf, throughLinks, type Link } from './file-names.js';
import { worksElsewhere } from './place.js';
import type { Project } from './project.js';

/** The reason of a reservation that only keeps the sessions of one checkout apart. */
export const SHARED_EDIT = 'Editing it in a shared checkout, until the end of this turn';

/** A file that is about to change. */
export interface Touch {
  /** Absolute. */
  path: string;
  /** Whether the change goes through a link, as a write does and a removal does not. */
  followsLink?: boolean;
}

/** Who is about to change files, and from where. */
export interface Toucher {
  endpoint: Endpoint;
  project?: Project;
  /** Those of its project. */
  links: Link[];
  /** Whether another checkout's project may be asked. Without this, any may. */
  mayJoin?: (project: Project) => boolean;
  /** The last is the one that it goes by. */
  ownNames(call: Caller): Promise<string[]>;
}

/** A conflict, with the project and the change that it is about, and the toucher's name there. */
export type Clash<Change extends Touch = Touch> = Conflict & {
  project: Project;
  touch: Change;
  ownName?: string;
};

export const timeSince = (at: number): number =>
  Math.max(0, Math.min(Math.floor(Date.now() - at), LIMITS.msAgo));

/** Those of now, or of the time `at`. */
export async function exclusiveReservationsOn(
  call: Caller,
  files: string[],
  at?: number,
): Promise<Conflict[]> {
  // The prefix keeps a name such as !notes.txt from being read as anything but a file's.
  const paths = unique(files)
    .map((file) => `./${file.toWellFormed()}`)
    // One path that the service refuses must not leave the rest unchecked.
    .filter((path) => Buffer.byteLength(path) <= LIMITS.pathBytes && !unstorable(path));
  const conflicts: Conflict[] = [];
  for (const some of chunksOf(paths, LIMITS.pathsPerCall)) {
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

/** Leaves out what an edit has reserved in another checkout: there a conflict is only warned of. */
export async function binding(
  call: Caller,
  here: Project,
  conflicts: Conflict[],
): Promise<Conflict[]> {
  const local = conflicts.filter(({ reservation }) => reservation.reason === SHARED_EDIT);
  const elsewhere = new Set<string>();
  for (const name of unique(local.map(({ reservation }) => reservation.agent_name))) {
    const holder = await call('get_agent', { name }).catch(ignoreUnreachable);
    if (holder && worksElsewhere(holder.agent, here)) elsewhere.add(name);
  }
  return conflicts.filter(
    (conflict) => !local.includes(conflict) || !elsewhere.has(conflict.reservation.agent_name),
  );
}

/** As the service gives a path back. */
export const tidied = (path: string): string =>
  normalise(path).replaceAll('\\', '/').replace(/^\.\//, '');

/** Other agents' exclusive reservations on these files, under each name that they have in any project. */
export async function othersReservations<Change extends Touch>(
  toucher: Toucher,
  touches: Change[],
): Promise<Clash<Change>[]> {
  const files: { project: Project; path: string; touch: Change }[] = [];
  for (const touch of touches) {
    const spellings = [
      withRealFolder(touch.path),
      ...(touch.followsLink ? [realPath(touch.path)] : []),
    ];
    for (const spelling of unique(spellings)) {
      for (const { project, path } of await namesOf(spelling, toucher.project)) {
        const links = project.name === toucher.project?.name ? toucher.links : [];
        for (const name of [path, ...throughLinks(path, links)])
          files.push({ project, path: name, touch });
      }
    }
  }
  const clashes: Clash<Change>[] = [];
  for (const ofProject of groupBy(files, ({ project }) => project.name).values()) {
    const { project: asked } = ofProject[0]!;
    if (asked.name !== toucher.project?.name && toucher.mayJoin?.(asked) === false) continue;
    const call = quickCalls(toucher.endpoint, asked);
    const conflicts = await exclusiveReservationsOn(
      call,
      ofProject.map(({ path }) => path),
    );
    const own = conflicts.length > 0 ? await toucher.ownNames(call) : [];
    const byPath = groupBy(ofProject, ({ path }) => tidied(path));
    const others = conflicts.filter(
      ({ reservation }) => !own.some((name) => isSameName(name, reservation.agent_name)),
    );
    for (const conflict of await binding(call, asked, others)) {
      for (const { project, touch } of byPath.get(tidied(conflict.path)) ?? [ofProject[0]!])
        clashes.push({ ...conflict, project, touch, ownName: own.at(-1) });
    }
  }
  return clashes;
}

/** Each reservation once for each file, under the first of its names. */
export const distinct = <Found extends Clash>(clashes: Found[]): Found[] =>
  [...groupBy(clashes, ({ touch, reservation }) => `${reservation.id} ${touch.path}`).values()].map(
    ([first]) => first!,
  );
