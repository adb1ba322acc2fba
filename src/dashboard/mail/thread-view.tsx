import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Summary } from '../../threads/threads.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery, type Result } from '../data/use-query.js';
import { ImportanceBadge } from '../parts/badge.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Ago } from '../parts/times.js';
import { counted } from '../parts/wording.js';
import { route } from '../place/route.js';
import { aimScroll } from '../place/scrolling.js';
import { visit } from '../place/visit.js';
import { ReplyForm } from '../stepping-in/reply-form.js';
import { MessageCard } from './message-card.js';
import { pageQuery, type ThreadPage } from './thread-page.js';
import { ThreadSummary } from './thread-summary.js';

function Later({
  summary: { thread_id: thread, latest },
  after,
}: {
  summary: Summary;
  after: number;
}): VNode {
  return (
    <nav class="line wraps" aria-label="Later">
      <Link to={{ thread, after }}>↓ Later messages</Link>
      <span class="detail grow cut" dir="auto">
        The last is from {latest.sender_name}: {latest.subject}
      </span>
      <Link to={{ thread }}>Newest messages</Link>
    </nav>
  );
}

function Messages({ summary, result }: { summary: Summary; result: Result<ThreadPage> }): VNode {
  const { thread_id: thread, subject, latest, open_questions } = summary;
  // Who asks for earlier messages reads on upwards.
  useEffect(() => {
    if (route.peek().before && !visit.peek().isReturn)
      aimScroll(() =>
        document.querySelector('[aria-label=Later]')?.scrollIntoView({ block: 'end' }),
      );
  }, [visit.value]);
  const chosenId = Number(route.value.message);
  const asked = Map.groupBy(open_questions, ({ message_id }) => message_id);
  return (
    <Loaded result={result}>
      {({ messages, hasEarlier, hasLater }) => {
        const chosen = messages.find(({ id }) => id === chosenId);
        const last = messages.at(-1) ?? latest;
        return (
          <>
            {hasEarlier && <Link to={{ thread, before: messages[0]?.id }}>↑ Earlier messages</Link>}
            {messages.map((message) => (
              <MessageCard
                key={message.id}
                message={message}
                awaitingReply={asked.get(message.id)?.map(({ agent_name }) => agent_name) ?? []}
                threadSubject={subject}
                isChosen={message === chosen}
              />
            ))}
            {hasLater && <Later summary={summary} after={last.id} />}
            <ReplyForm key="reply" parent={chosen ?? last} isChosen={chosen !== undefined} />
          </>
        );
      }}
    </Loaded>
  );
}

export function ThreadView({ id }: { id: string }): VNode {
  const result = useQuery(queryOf('get_thread_summary', { id }, ['message']));
  // Read alongside the summary, and again if that shows the address to have a message's id.
  const page = useQuery(pageQuery(result.data?.thread_id ?? id, route.value));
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
            <Messages summary={summary} result={page} />
          </div>
        </div>
      )}
    </Loaded>
  );
}
