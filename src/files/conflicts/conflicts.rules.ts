import { unique } from '../../common/collections.js';
import { excerpt, quote } from '../../common/text.js';
import { Problem } from '../../protocol/problem.js';
import type { CheckAnswer, Conflict, TurnScope } from '../files.answers.js';
import { commonPath, pathSharedWithHeld } from '../patterns/overlap.js';
import { heldPattern, type Pattern } from '../patterns/pattern.js';
import { WorkBudget } from '../patterns/work-budget.js';
import type { NearbyReservation } from '../reservations/nearby.queries.js';

/** Past this many, a path's first conflict stands for the rest. */
const CONFLICTS_LISTED = 100;

/** What an agent asks for, waits for, or holds. */
export interface PathRequest {
  agent_name?: string;
  exclusive: boolean;
  patterns: Pattern[];
  turn_scope?: TurnScope;
  /** The files are about to change, which any exclusive reservation may stand against. */
  isEdit?: boolean;
}

type Mode = Omit<PathRequest, 'patterns' | 'turn_scope'> & { turn_scope?: TurnScope | null };

/**
 * Whether a hook made this reservation for an edit in a shared checkout. Such a reservation conflicts with edits
 * and exclusive reserves, but not with shared reserves.
 */
export const isForCheckout = ({ turn_scope }: Pick<Mode, 'turn_scope'>): boolean =>
  turn_scope === 'checkout';

const excludes = (a: Mode, b: Mode): boolean =>
  a.exclusive && (b.exclusive || b.isEdit === true || !isForCheckout(a));

export type FoundConflict = Pick<Conflict, 'path' | 'example_path'> & {
  reservation: NearbyReservation;
};

export const mayConflict = (a: Mode, b: Mode): boolean =>
  a.agent_name !== b.agent_name && (excludes(a, b) || excludes(b, a));

/** The request's conflicts with these reservations, path by path. */
export function* conflictsByPath(
  request: PathRequest,
  reservations: NearbyReservation[],
  budget = new WorkBudget(),
): Generator<FoundConflict[]> {
  const rivals = reservations
    .filter((reservation) => mayConflict(request, reservation))
    .map((reservation) => ({ reservation, held: undefined as Pattern | undefined }));
  const holders = new Set<string>();
  let listed = 0;
  for (const pattern of request.patterns) {
    const conflicts: FoundConflict[] = [];
    for (const rival of rivals) {
      const { reservation } = rival;
      // Beyond the list's length, only a conflict that names a new path or a new holder is news.
      if (listed > CONFLICTS_LISTED && conflicts.length > 0 && holders.has(reservation.agent_name))
        continue;
      rival.held ??= heldPattern(reservation, pattern, budget);
      const example_path = pathSharedWithHeld(pattern, rival.held, budget);
      if (example_path === undefined) continue;
      listed++;
      holders.add(reservation.agent_name);
      conflicts.push({ path: pattern.path, example_path, reservation });
    }
    yield conflicts;
  }
}

export const conflictsOf = (
  request: PathRequest,
  reservations: NearbyReservation[],
  budget?: WorkBudget,
): FoundConflict[] => [...conflictsByPath(request, reservations, budget)].flat();

/** Where an agent's changes meet those of the reservations that a hook has named. */
export const conflictsWithNamed = (
  agent_name: string,
  patterns: Pattern[],
  live: NearbyReservation[],
  ids: number[],
): FoundConflict[] =>
  conflictsOf(
    { agent_name, exclusive: false, isEdit: true, patterns },
    live.filter(({ id }) => ids.includes(id)),
  );

export function requestsConflict(a: PathRequest, b: PathRequest, budget: WorkBudget): boolean {
  return (
    mayConflict(a, b) &&
    a.patterns.some((mine) =>
      b.patterns.some((theirs) => commonPath(mine, theirs, budget) !== undefined),
    )
  );
}

export const holdersIn = (conflicts: FoundConflict[]): string[] =>
  unique(conflicts.map(({ reservation }) => reservation.agent_name));

export function abridge(conflicts: FoundConflict[]): {
  conflicts: FoundConflict[];
  truncated?: true;
} {
  if (conflicts.length <= CONFLICTS_LISTED) return { conflicts };
  return {
    conflicts: conflicts.filter(
      ({ path }, index) => index < CONFLICTS_LISTED || path !== conflicts[index - 1]!.path,
    ),
    truncated: true,
  };
}

export function describeOverlap({ path, reservation: held }: FoundConflict): string {
  const why = held.reason ? ` for ${JSON.stringify(excerpt(held.reason, 200))}` : '';
  const until = held.task_id ? `it has finished task ${held.task_id}` : held.expires_at;
  return `${quote(path)} overlaps ${quote(held.path)}, which ${held.agent_name} holds until ${until}${why}.`;
}

export function conflictProblem(answer: CheckAnswer): Problem {
  const first = answer.conflicts[0]!;
  const more = answer.conflicts.length > 1 ? ' See conflicts for the rest.' : '';
  const detail = `${describeOverlap(first)} Nothing was reserved.${more}`;
  return new Problem('reservation_conflict', detail, {
    next: { action: 'ask_or_wait', holder: first.reservation.agent_name },
    ...answer,
  });
}
