import type { VNode } from 'preact';
import type { InputOf } from '../../api/contract.js';
import { few } from '../../common/text.js';
import type { ThreadsAnswer } from '../../threads/threads.answers.js';
import { queryOf } from '../data/queries.js';
import { type Query, useQuery } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Pager, Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { counted } from '../parts/wording.js';
import { idOf, route } from '../place/route.js';
import { RedactButton } from '../stepping-in/redact.js';

const threadsQuery = (input: InputOf<'list_threads'>): Query<ThreadsAnswer> =>
  queryOf('list_threads', input, ['message']);

function ThreadRows({ threads }: ThreadsAnswer): VNode {
  return (
    <Rows items={threads} empty="No mail yet.">
      {({ thread_id, subject, participants, message_count, last_at }) => (
        <li key={thread_id}>
          <div class="line">
            <Link class="subject grow" title={subject} to={{ thread: thread_id }}>
              {subject}
            </Link>
            <Ago time={last_at} />
          </div>
          <div class="line">
            <p class="detail grow">{few(participants)}</p>
            <span class="aside">{counted(message_count, 'message')}</span>
          </div>
        </li>
      )}
    </Rows>
  );
}

export function LatestThreads(): VNode {
  const result = useQuery(threadsQuery({ limit: 12 }));
  return (
    <Panel title="Latest threads" tools={<Link to={{ view: 'threads' }}>All threads</Link>}>
      <Loaded result={result}>{(page) => <ThreadRows {...page} />}</Loaded>
    </Panel>
  );
}

export function PagedThreads({ agent_name }: { agent_name?: string }): VNode {
  const result = useQuery(
    threadsQuery({ agent_name, before_id: idOf(route.value.before), limit: 50 }),
  );
  return (
    <Panel title="Threads" tools={!agent_name && <RedactButton />}>
      <Loaded result={result}>
        {(page) => (
          <>
            <ThreadRows {...page} />
            <Pager next={page.has_more && page.threads.at(-1)?.last_message_id} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
