import type { Caller } from '../../api/contract.js';
import { unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import { isSameName } from '../../common/text.js';
import type { Conflict, ReservationsAnswer } from '../../files/files.answers.js';
import { isRefusal, isUnreachable, Refusal } from '../failure.js';
import type { Actor } from '../identity/actor.js';
import { neighboursOf, sessionNotes } from '../identity/sessions.js';
import { SHARED_EDIT, tidied } from '../workspace/others-reservations.js';
import { readSettings } from '../workspace/settings.js';
import type { ProjectVisit } from './visit.js';

/** These tell them from what the agent reserved itself, which stays. */
const REASONS = { shared: SHARED_EDIT, always: 'Editing it, until the end of this turn' };

/** The service renews them while the agent works. */
const TTL_SECONDS = 600;

const HAS_RESERVED = 'reserved-for-turn';
/** Spares the hooks of a session that has its checkout to itself a look at all others. */
const MAY_SHARE = 'may-share-checkout';

/** Of two that arrive at once, at least one sees the other. */
export function meetNeighbours({ session }: Actor): void {
  const facts = session.read();
  const neighbours = facts?.project.root ? neighboursOf(facts) : [];
  for (const { id } of neighbours) sessionNotes(id).touch(MAY_SHARE);
  if (neighbours.length > 0) session.touch(MAY_SHARE);
}

/** Undefined if an edit reserves nothing. */
function reasonToReserve({ actor: { session }, project }: ProjectVisit): string | undefined {
  const { reserve_on_edit } = readSettings(project);
  if (reserve_on_edit !== 'shared')
    return reserve_on_edit === 'always' ? REASONS.always : undefined;
  const facts = session.has(MAY_SHARE) ? session.read() : undefined;
  const isShared = facts && neighboursOf(facts).some(({ name }) => name !== facts.name);
  return isShared ? REASONS.shared : undefined;
}

/** A reservation is a pattern. Brackets can be escaped; for `*` and braces, `?` is the nearest. */
const escaped = (path: string): string =>
  path.replace(/\[([^/\]]*)\]/g, '\\[$1\\]').replace(/\*|\{(?=.*,.*\})/g, '?');

/** Reserves files that are about to be edited. Gives the conflicts if another agent was quicker. */
export async function reserveForTurn(visit: ProjectVisit, files: string[]): Promise<Conflict[]> {
  const { actor, call } = visit;
  const agent_name = actor.notes.read()?.name ?? actor.session.read()?.name;
  const reason = files.length > 0 ? reasonToReserve(visit) : undefined;
  if (!agent_name || !reason) return [];
  const all = unique(files)
    .map((path) => `./${path}`)
    .filter((path) => Buffer.byteLength(escaped(path)) <= LIMITS.pathBytes)
    .slice(0, LIMITS.pathsPerCall);
  try {
    // What it holds already must stay as it is, and another's shared reservation allows the edit.
    const { conflicts } = await call('check_files', { paths: all, literal: true });
    const ownNames = [agent_name, ...actor.takenNames(), ...(actor.session.read()?.names ?? [])];
    const inTheWay = (found: Conflict[]): Conflict[] =>
      found.filter(
        ({ reservation: held }) =>
          held.exclusive && !ownNames.some((name) => isSameName(name, held.agent_name)),
      );
    if (inTheWay(conflicts).length > 0) return inTheWay(conflicts);
    const covered = new Set(conflicts.map(({ path }) => tidied(path)));
    const paths = all.filter((path) => !covered.has(tidied(path))).map(escaped);
    if (paths.length === 0) return [];
    actor.session.touch(HAS_RESERVED);
    const wanted = { agent_name, paths, files: paths, reason, ttl_seconds: TTL_SECONDS };
    return await call('reserve_files', wanted).then(
      () => [],
      (error: unknown) => {
        if (!isRefusal(error, 'reservation_conflict')) throw error;
        return inTheWay(error.problem.conflicts as Conflict[]);
      },
    );
  } catch (error) {
    // The session may not have started, or the token may be read-only. The edit has been checked.
    if (error instanceof Refusal && !isUnreachable(error)) return [];
    throw error;
  }
}

async function releaseOf(call: Caller, agent_name: string): Promise<void> {
  for (let after_id: number | undefined = 0; after_id !== undefined;) {
    const page: ReservationsAnswer = await call('list_reservations', { agent_name, after_id });
    const paths = page.reservations
      .filter(({ reason }) => Object.values(REASONS).includes(reason ?? ''))
      .map(({ path }) => path);
    if (paths.length > 0) await call('release_files', { agent_name, paths });
    after_id = page.has_more ? page.reservations.at(-1)!.id : undefined;
  }
}

export async function releaseTurn({ actor, call }: ProjectVisit): Promise<void> {
  if (actor.isSubagent || !actor.session.has(HAS_RESERVED)) return;
  for (const name of actor.takenNames()) await releaseOf(call, name);
  actor.session.unclaim(HAS_RESERVED);
}
