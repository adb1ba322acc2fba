import { LIMITS } from '../protocol/limits.js';
import {
  computed,
  literal,
  ORDERS,
  select,
  sql,
  type Fragment,
  type Selection,
} from '../store/sql.js';
import { tableOf } from '../store/tables.js';
import { FULL_PAGE_BYTES, PAGE_CHARACTERS } from './body-budget.js';
import { Delivery, MessageRecord } from './mail.entities.js';

const stored = tableOf(MessageRecord);
const message = tableOf(MessageRecord, 'message');
const delivery = tableOf(Delivery);

type Body = Selection<Pick<MessageRecord, 'body_md'>>;

/** Joins `message` to a page by its key. The LIMIT keeps the planner from scanning instead. */
export function messageById(projectId: number, id: Fragment): Fragment {
  return sql`LATERAL (
    SELECT * FROM ${stored} WHERE ${stored.project_id} = ${projectId} AND ${stored.id} = ${id} LIMIT 1
  ) message`;
}

export const HEADER = select(
  message.id,
  message.thread_id,
  message.reply_to,
  message.sender_name,
  message.to,
  message.cc,
  message.subject,
  message.importance,
  message.ack_required,
  message.created_at,
);

/** One character more than a page can show: enough to tell that a body was cut. */
export const BODY_START: Body = computed`
  left(${message.body_md}, ${literal(PAGE_CHARACTERS + 1)}) AS ${stored.body_md}`;

/** A page shows all its rows but one, or this many if they have too many recipients. */
const FEWEST_SHOWN = LIMITS.recipientsPerPage / LIMITS.recipients;

/** As `BODY_START`, for bodies that share a page. */
const BODY_SHARE: Body = computed`
  left(${message.body_md}, ${literal(PAGE_CHARACTERS)} / greatest(1, least(count(*) OVER () - 1, ${literal(FEWEST_SHOWN)}))::int + 1) AS ${stored.body_md}`;

/** A message past a full page's bytes is fetched without its body, only to show that more follow. */
export function pageBody(full: boolean, order: keyof typeof ORDERS): Body {
  if (!full) return BODY_SHARE;
  const bytesSoFar = sql`sum(octet_length(${message.body_md})) OVER (ORDER BY ${message.id} ${ORDERS[order]})`;
  return computed`
    CASE WHEN ${bytesSoFar} <= ${literal(FULL_PAGE_BYTES)} THEN ${message.body_md} END AS ${stored.body_md}`;
}

/** Matches the predicate of the index deliveries_needing_attention. */
export const NEEDS_ATTENTION = sql`
  (${delivery.needs_ack} OR (${delivery.read_at} IS NULL AND ${delivery.importance_rank} >= 2))`;

/** Matches the predicate of the index deliveries_open. */
export const IS_OPEN = sql`(${delivery.read_at} IS NULL OR ${delivery.needs_ack})`;
