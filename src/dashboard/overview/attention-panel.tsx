import type { VNode } from 'preact';
import type { AttentionAnswer, AttentionItem } from '../../attention/attention.answers.js';
import { placeOf } from '../../wording/place.js';
import { queryOf } from '../data/queries.js';
import { type Query, useQuery } from '../data/use-query.js';
import { MessageRow } from '../mail/message-row.js';
import { Badge, type Tone } from '../parts/badge.js';
import { AgentLink, Link } from '../parts/link.js';
import { Empty, Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { Since } from '../parts/times.js';
import { number } from '../parts/wording.js';
import type { Place } from '../place/route.js';

/** Each kind has its own few rows, so that none can crowd out another. */
const ROWS_OF_A_KIND = 3;

type Kind = AttentionItem['kind'];

const LOOKS: Record<Kind, { title: string; badge: string; tone: Tone; all?: Place }> = {
  needs_person: { title: 'Waiting for you', badge: 'needs you', tone: 'danger' },
  stalled: { title: 'Stalled agents', badge: 'stalled', tone: 'warning' },
  stranded: { title: 'Stranded tasks', badge: 'stranded', tone: 'warning', all: { view: 'tasks' } },
  failed_landing: {
    title: 'Work turned back',
    badge: 'turned back',
    tone: 'warning',
    all: { view: 'tasks' },
  },
  blocked: { title: 'Blocked agents', badge: 'blocked', tone: 'warning' },
  unanswered: {
    title: 'Unanswered mail',
    badge: 'unanswered',
    tone: 'info',
    all: { view: 'unanswered' },
  },
  conflict: {
    title: 'Conflicts ahead',
    badge: 'conflict',
    tone: 'plain',
    all: { view: 'changes' },
  },
  unlanded: {
    title: 'Work not landed',
    badge: 'not landed',
    tone: 'plain',
    all: { view: 'tasks' },
  },
};

/** Dialogs, refusals and reports are not in the log, hence the timer. */
const attentionQuery: Query<AttentionAnswer> = {
  ...queryOf('get_attention', { limit: 10 }, [
    'message',
    'task',
    'landing',
    'reservation',
    'session',
    'agent',
  ]),
  everyMs: 2000,
};

function ItemRow({ item }: { item: AttentionItem }): VNode {
  const { kind, agent_name, detail, next, since, task_id, message } = item;
  if (message) return <MessageRow message={message} />;
  const { badge, tone, all } = LOOKS[kind];
  const to = task_id
    ? { view: 'tasks', task: task_id }
    : (all ?? { agent: agent_name ?? undefined });
  const place = placeOf(item);
  return (
    <li>
      <div class="line">
        <span class="grow">
          <Badge tone={tone}>{badge}</Badge> {agent_name && [<AgentLink name={agent_name} />, ' ']}
          <Link class="plain" to={to}>
            {detail}
          </Link>
        </span>
        <Since time={since} />
      </div>
      <p class="detail">
        {next} {place && <span class="place">· {place}</span>}
      </p>
    </li>
  );
}

function KindRows({
  kind,
  items,
  more,
}: {
  kind: Kind;
  items: AttentionItem[];
  more: number;
}): VNode {
  const { title, all } = LOOKS[kind];
  const hidden = Math.max(0, items.length - ROWS_OF_A_KIND) + more;
  return (
    <div class="kind" role="group" aria-label={title}>
      <Rows
        items={all ? items.slice(0, ROWS_OF_A_KIND) : items}
        first={[ROWS_OF_A_KIND, title]}
        empty=""
      >
        {(item) => <ItemRow key={item.key} item={item} />}
      </Rows>
      {all && hidden > 0 && (
        <Link class="more" to={all}>
          {number(hidden)} more
        </Link>
      )}
      {!all && more > 0 && (
        <Empty>And {number(more)} more, which agent-mail attention lists.</Empty>
      )}
    </div>
  );
}

/** `shownIds` are the messages that are on the page already, as the person's own. */
export function AttentionPanel({ shownIds }: { shownIds: number[] }): VNode {
  const result = useQuery(attentionQuery);
  const { items = [], more = [] } = result.data ?? {};
  const others = items.filter(({ message }) => !message || !shownIds.includes(message.id));
  const count = more.reduce((sum, each) => sum + each.count, others.length);
  // Urgent mail stands apart from the rest, and the two share their rows.
  const hiddenMail = others.filter(({ message }) => message).slice(ROWS_OF_A_KIND);
  const groups = [
    ...Map.groupBy(
      others.filter((item) => !hiddenMail.includes(item)),
      ({ kind, message }) => `${kind} ${message?.importance === 'urgent'}`,
    ),
  ];
  const moreAfter = (own: AttentionItem[]): number => {
    const { kind } = own[0]!;
    const isLast = groups.findLast(([, [first]]) => first!.kind === kind)![1] === own;
    const unlisted = more.find((each) => each.kind === kind)?.count ?? 0;
    return isLast ? unlisted + (kind === 'unanswered' ? hiddenMail.length : 0) : 0;
  };
  return (
    <Panel title="Needs attention" note={count > 0 && number(count)}>
      <Loaded result={result}>
        {() => [
          groups.map(([key, own]) => (
            <KindRows key={key} kind={own[0]!.kind} items={own} more={moreAfter(own)} />
          )),
          count === 0 && !result.failure && (
            <Empty>Nothing {items.length > 0 && 'else '}needs you.</Empty>
          ),
        ]}
      </Loaded>
    </Panel>
  );
}
