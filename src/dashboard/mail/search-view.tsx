import type { VNode } from 'preact';
import { few } from '../../common/text.js';
import type { SearchAnswer } from '../../mail/mail.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { ImportanceBadge } from '../parts/badge.js';
import { Link } from '../parts/link.js';
import { marked } from '../parts/marked.js';
import { Empty, Loaded, Panel } from '../parts/panel.js';
import { Pager, Rows } from '../parts/rows.js';
import { Ago } from '../parts/times.js';
import { idOf, route } from '../place/route.js';

function Match({ message }: { message: SearchAnswer['messages'][number] }): VNode {
  const { id, thread_id, subject, snippet, highlights, sender_name, to } = message;
  return (
    <li>
      <div class="line">
        <ImportanceBadge of={message.importance} />
        <Link
          class="subject grow"
          title={subject}
          to={{ thread: thread_id, message: id, match: highlights.join(' ') || undefined }}
        >
          {marked(subject, highlights)}
        </Link>
        <Ago time={message.created_at} />
      </div>
      <p class="snippet" dir="auto">
        {marked(snippet, highlights)}
      </p>
      <p class="detail">
        <bdi>{sender_name}</bdi> to {few(to)}
      </p>
    </li>
  );
}

export function SearchView({ query }: { query: string }): VNode {
  const { before } = route.value;
  const sort = route.value.sort === 'newest' ? 'newest' : 'relevance';
  const input = { query, sort, before_id: idOf(before), limit: 30 } as const;
  // No event refreshes it: results must not reorder under the person's pointer.
  const result = useQuery(queryOf('search_messages', input));
  const orders = (
    <nav class="choices" aria-label="Order">
      <Link to={{ search: query }} isCurrent={sort === 'relevance'}>
        Best match
      </Link>
      <Link to={{ search: query, sort: 'newest' }} isCurrent={sort === 'newest'}>
        Newest
      </Link>
    </nav>
  );
  return (
    <Panel title="Search" note={query} tools={orders}>
      <Loaded result={result}>
        {({ messages, has_more, approximate }) => (
          <>
            {approximate && <Empty>Nothing matches exactly. These have similar words.</Empty>}
            <Rows
              items={messages}
              empty={'No message matches. Try fewer words, a prefix*, or "a phrase".'}
            >
              {(message) => <Match key={message.id} message={message} />}
            </Rows>
            {sort === 'newest' ? (
              <Pager next={has_more && messages.at(-1)?.id} />
            ) : (
              has_more && <Empty>These are the best matches. Choose Newest to see them all.</Empty>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
