// What creating, planning and updating share, with the project locked.
import { agentNamed, ROSTER } from '../../agents/agents.lookups.js';
import { definedOf, unique } from '../../common/collections.js';
import type { AgentWriteInput } from '../../core/common.inputs.js';
import { type Warning, withWarnings } from '../../core/shapes.js';
import { readPaths } from '../../files/patterns/path-reader.js';
import type { Pattern } from '../../files/patterns/pattern.js';
import {
  findNearbyReservations,
  type NearbyReservation,
} from '../../files/reservations/nearby.queries.js';
import { reservationsProjection } from '../../files/reservations/reservations.projection.js';
import { requireAffordable } from '../../files/reserving/intricacy.rules.js';
import { address, spellThread, threadNeeds } from '../../mail/sending.js';
import type { ProjectCall } from '../../store/call.js';
import type { Wanted } from '../../store/lookups.js';
import type { Transaction } from '../../store/transaction.js';
import type { PlanAnswer } from '../tasks.answers.js';
import type { UpdateTaskInput } from '../tasks.inputs.js';
import { tasksProjection } from '../tasks.projection.js';
import { headOfTask, type TaskHead, unknownTask } from '../tasks.queries.js';
import { earlierOf, isLost, type StoredTask, stuckWarning } from '../tasks.rules.js';
import { findAncestry } from '../waiting/chains.queries.js';
import { withWaits } from '../waiting/waits-for.js';
import { audienceOf, EVERY_AGENT } from '../who-gets-a-task.rules.js';
import { inOrder, type Links } from './plan.rules.js';
import { type FullTerms, requireReviewable, unfilledRole } from './terms.rules.js';

/** The fields of one task, as a caller gives them. */
export type Fields = Omit<
  UpdateTaskInput,
  keyof AgentWriteInput | 'task_id' | 'force' | 'updated_at' | 'after' | 'reviews'
>;

/** Parses a task's paths, before the project is locked. */
export async function patternsFor(
  fields: Fields,
  by: string,
  call: ProjectCall,
): Promise<Pattern[]> {
  const patterns = await readPaths(fields.paths ?? [], call, { files: fields.files });
  // No claim of it could ever succeed otherwise.
  requireAffordable(by, patterns, []);
  return patterns;
}

/** The live reservations near some paths, so that they can be read with the lock. */
export const liveNear = (patterns: Pattern[]): Wanted<NearbyReservation[]> => ({
  key: '',
  lookup: {
    projection: reservationsProjection,
    load: async (db, _keys, projectId) => [
      patterns.length > 0 ? await findNearbyReservations(db, projectId, patterns, 'live') : [],
    ],
  },
});

export const needsOfFields = ({ to, role, thread_id }: Fields): Wanted[] => [
  ...(to ? [agentNamed(to)] : []),
  ...((to ?? role) ? [ROSTER] : []),
  ...threadNeeds(thread_id),
];

/** The given fields, with names as they were first spelled. */
export async function spellFields(
  tx: Transaction,
  by: string,
  fields: Fields,
): Promise<{ given: Partial<FullTerms>; warnings: Warning[] }> {
  const { subject, body_md, importance, role, exclusive } = fields;
  const { to, warnings } = await address(
    tx,
    by,
    { to: fields.to ? [fields.to] : [], cc: [] },
    { what: 'task' },
  );
  const thread_id = await spellThread(tx, fields.thread_id);
  const given = {
    subject,
    body_md,
    importance,
    role,
    exclusive,
    thread_id,
    to: fields.to && to[0],
  };
  return { given: definedOf(given), warnings };
}

/** Refuses terms that close a cycle, also through stored tasks. Gives them in an order in which they can be done. */
export async function requireNoCycle(
  tx: Transaction,
  all: FullTerms[],
  field: string,
  nameOf: (id: number) => string,
  isNew: boolean,
): Promise<FullTerms[]> {
  const ids = new Set(all.map(({ id }) => id));
  // No stored task waits for a new one, unless that is a review.
  const mayClose = !isNew || all.some(({ reviews, after }) => reviews && after.length > 0);
  const earlier = mayClose ? unique(all.flatMap(earlierOf)).filter((id) => !ids.has(id)) : [];
  const db = tx.reading(tasksProjection);
  const ancestry =
    earlier.length > 0
      ? await findAncestry(
          db,
          tx.projectId,
          earlier,
          all.flatMap(({ after }) => after),
        )
      : [];
  const stored = ancestry.filter(({ id }) => !ids.has(id));
  return inOrder<Links>([...all, ...stored], field, ({ id }) => nameOf(id)).filter(
    (task): task is FullTerms => ids.has(task.id),
  );
}

/** The tasks that these come after, which must be among them or exist. */
export async function requireEarlier(
  tx: Transaction,
  all: FullTerms[],
  nameOf: (id: number) => string,
): Promise<Map<number, TaskHead>> {
  const heads = new Map<number, TaskHead>(
    all.map((terms) => [terms.id, { ...terms, state: 'open', agent_name: null }]),
  );
  const stored = unique(all.flatMap(earlierOf)).filter((id) => !heads.has(id));
  for (const [at, head] of (await tx.findAll(stored.map(headOfTask))).entries()) {
    const id = stored[at]!;
    if (!head)
      throw unknownTask(all.some(({ reviews }) => reviews === id) ? 'reviews' : 'after', id);
    heads.set(id, head);
  }
  for (const terms of all.filter(({ reviews }) => reviews))
    requireReviewable(terms, heads.get(terms.reviews!), `The task ${nameOf(terms.reviews!)}`);
  return heads;
}

/** Tasks whose terms have just been recorded, and what may keep them from being done. */
export async function answerFor(
  tx: Transaction,
  stored: StoredTask[],
  earlier: Map<number, TaskHead>,
  warnings: Warning[],
  live?: NearbyReservation[],
): Promise<PlanAnswer> {
  const roster = stored.some((task) => audienceOf(task) !== EVERY_AGENT)
    ? await tx.find(ROSTER)
    : [];
  const db = tx.reading(tasksProjection, reservationsProjection);
  const tasks = await withWaits(db, tx.projectId, stored, { live, roster });
  const lost = [...earlier.values()].filter(isLost).slice(0, 1).map(stuckWarning);
  const all = [...warnings, ...stored.flatMap((task) => unfilledRole(task, roster)), ...lost];
  return withWarnings({ tasks }, [...new Map(all.map((each) => [each.detail, each])).values()]);
}
