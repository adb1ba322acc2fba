import type { VNode } from 'preact';
import type { TrackedAnswer } from '../../mail/mail.answers.js';
import type { Summary } from '../../threads/threads.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery, type Query } from '../data/use-query.js';
import { ImportanceBadge } from '../parts/badge.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Ago } from '../parts/times.js';
import { counted } from '../parts/wording.js';
import { idOf, route } from '../route.js';
import { ReplyForm, replyTo } from '../stepping-in/reply-form.js';
import { MessageCard } from './message-card.js';
import { ThreadSummary } from './thread-summary.js';

const PAGE_SIZE = 25;

/** The newest page, unless the address asks for an earlier one or for a message on one. */
function pageQuery(thread_id: string, before_id?: number, chosen?: number): Query<TrackedAnswer> {
  const input = { thread_id, before_id, limit: PAGE_SIZE };
  return {
    key: [input, chosen],
    topics: ['message'],
    keepsLastAnswer: true,
    load: async (call) => {
      const page = await call('list_messages', input);
      if (!chosen || !page.has_more || chosen >= page.messages.at(-1)!.id) return page;
      return call('list_messages', { ...input, before_id: chosen + 1 });
    },
  };
}

function Messages({ summary }: { summary: Summary }): VNode {
  const { thread_id: thread, subject, latest } = summary;
  const { before, message } = route.value;
  const chosen = Number(message) || undefined;
  const result = useQuery(pageQuery(thread, idOf(before), chosen));
  return (
    <Loaded result={result}>
      {({ messages, has_more }) => (
        <>
          {has_more && <Link to={{ thread, before: messages.at(-1)!.id }}>↑ Earlier messages</Link>}
          {messages.toReversed().map((message) => (
            <MessageCard
              key={message.id}
              message={message}
              threadSubject={subject}
              isChosen={message.id === chosen}
              onReply={() => replyTo(message)}
            />
          ))}
          {(before || chosen) && (messages[0]?.id ?? 0) < latest.id && (
            <Link to={{ thread }}>↓ Newest messages</Link>
          )}
        </>
      )}
    </Loaded>
  );
}

export function ThreadView({ id }: { id: string }): VNode {
  const result = useQuery(queryOf('get_thread_summary', { id }, ['message']));
  return (
    <Loaded result={result}>
      {(summary) => (
        <div class="thread">
          <header>
            <h1 dir="auto">{summary.subject}</h1>
            <p class="muted">
              <ImportanceBadge of={summary.importance} /> <code>{summary.thread_id}</code> ·{' '}
              {counted(summary.message_count, 'message')} · last <Ago time={summary.last_at} />
            </p>
          </header>
          <Panel title="Summary">
            <ThreadSummary {...summary} />
          </Panel>
          <div class="stack">
            <Messages summary={summary} />
            <ReplyForm latest={summary.latest} />
          </div>
        </div>
      )}
    </Loaded>
  );
}
