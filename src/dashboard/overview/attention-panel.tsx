import type { ComponentChildren, VNode } from 'preact';
import { changesQuery } from '../changes/changes-query.js';
import { ConflictRow } from '../changes/conflict-row.js';
import { conflictsIn } from '../changes/picture.rules.js';
import { refusalsQuery } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { MessageRow } from '../mail/message-row.js';
import { OWN_MAIL_LISTED } from '../mail/own-mail.js';
import { unansweredQuery } from '../mail/unanswered.js';
import { Badge } from '../parts/badge.js';
import { AgentLink, Link } from '../parts/link.js';
import { Empty, Loaded, Panel, StaleNote } from '../parts/panel.js';
import { Paths } from '../parts/paths.js';
import { Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { counted, number } from '../parts/wording.js';
import type { Place } from '../place/route.js';
import { ReleaseButton } from '../stepping-in/force-release.js';
import { blocksOf, idleHolders, type IdleHolder } from './attention.rules.js';
import { blockedRow } from './blocked-rows.js';
import type { Workforce } from './use-workforce.js';

/** Each kind has its own few rows, so that none can crowd out another. */
const ROWS_OF_A_KIND = 3;
const COLLISIONS_READ = 20;

function IdleHolderRow({ agent, reservations }: IdleHolder): VNode {
  return (
    <li>
      <div class="line">
        <Badge>idle</Badge>
        <span class="grow">
          <AgentLink name={agent.agent_name} /> still has{' '}
          {counted(reservations.length, 'reservation')}
        </span>
        {agent.last_active_at && <Ago time={agent.last_active_at} />}
      </div>
      <div class="line">
        <p class="detail grow">
          <Paths of={reservations.map(({ path }) => path)} />
        </p>
        <ReleaseButton
          reservations={reservations}
          label={`Release the reservations of ${agent.agent_name}`}
        />
      </div>
    </li>
  );
}

interface KindProps<T> {
  title: string;
  items: T[];
  /** The view that has them all, if these are not. */
  rest?: false | { to: Place; label: ComponentChildren };
  children: (item: T) => VNode;
}

function Kind<T>({ title, items, rest, children }: KindProps<T>): VNode | null {
  if (items.length === 0) return null;
  return (
    <div class="kind" role="group" aria-label={title}>
      <Rows items={items} first={[ROWS_OF_A_KIND, title]} empty="">
        {children}
      </Rows>
      {rest && (
        <Link class="more" to={rest.to}>
          {rest.label}
        </Link>
      )}
    </div>
  );
}

interface Props extends Workforce {
  /** The messages that are on the page already, as the person's own. */
  shownIds: number[];
}

export function AttentionPanel({ agents, reservations, waiters, shownIds }: Props): VNode {
  const mail = useQuery(unansweredQuery({ limit: ROWS_OF_A_KIND + OWN_MAIL_LISTED }));
  const refusals = useQuery(refusalsQuery());
  const changes = useQuery(changesQuery({ limit: COLLISIONS_READ }));
  const { messages = [], total = 0 } = mail.data ?? {};
  const others = messages.filter(({ id }) => !shownIds.includes(id));
  const othersTotal = total - (messages.length - others.length);
  const blocks = blocksOf(
    waiters.data?.waiters ?? [],
    refusals.data?.refusals.filter(({ is_blocked }) => is_blocked) ?? [],
  );
  const collisions = changes.data?.collisions ?? [];
  const conflicts = conflictsIn(collisions);
  const mayHaveMore = collisions[COLLISIONS_READ - 1]?.kind === 'conflict';
  const idle = idleHolders(agents.data?.agents ?? [], reservations.data?.reservations ?? []);

  const count = othersTotal + blocks.length + conflicts.length + idle.length;
  const sources = [mail, waiters, refusals, changes];
  const failed = sources.find(({ failure }) => failure);
  // That all is well can be said only once all has been read.
  const isKnown = sources.every(({ data }) => data);
  return (
    <Panel title="Needs attention" note={count > 0 && `${number(count)}${mayHaveMore ? '+' : ''}`}>
      {failed && <StaleNote result={failed} />}
      <Kind
        title="Unanswered mail"
        items={others.slice(0, ROWS_OF_A_KIND)}
        rest={
          othersTotal > ROWS_OF_A_KIND && {
            to: { view: 'unanswered' },
            label: `All ${number(total)} unanswered`,
          }
        }
      >
        {(message) => <MessageRow key={message.id} message={message} />}
      </Kind>
      <Kind title="Blocked agents" items={blocks}>
        {blockedRow}
      </Kind>
      <Kind
        title="Conflicts ahead"
        items={conflicts}
        rest={mayHaveMore && { to: { view: 'changes' }, label: 'All conflicts' }}
      >
        {(conflict) => <ConflictRow {...conflict} isCut={mayHaveMore} />}
      </Kind>
      <Kind title="Idle holders" items={idle}>
        {(holder) => <IdleHolderRow key={holder.agent.agent_name} {...holder} />}
      </Kind>
      {!failed && (
        <Loaded result={{ data: isKnown }}>
          {() =>
            count === 0 && (
              <Empty>Nobody is blocked, and no {total > 0 && 'other '}answer is owed.</Empty>
            )
          }
        </Loaded>
      )}
    </Panel>
  );
}
