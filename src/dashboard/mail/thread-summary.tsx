import type { ComponentChild, VNode } from 'preact';
import { few } from '../../common/text.js';
import type { Summary } from '../../threads/threads.answers.js';
import { Link } from '../parts/link.js';
import { InlineMarkdown, Tick } from '../parts/markdown.js';
import { Empty } from '../parts/panel.js';
import { Path } from '../parts/paths.js';

function Part({ title, items }: { title: string; items: ComponentChild[] }): VNode | null {
  if (items.length === 0) return null;
  return (
    <div class="summary-part">
      <h3>{title}</h3>
      <ul>
        {items.map((item) => (
          <li dir="auto">{item}</li>
        ))}
      </ul>
    </div>
  );
}

const asOneLine = (names: string[]): string[] => (names.length > 0 ? [names.join(', ')] : []);

export function ThreadSummary(summary: Summary): VNode {
  const source = (message: number, text: ComponentChild): VNode => (
    <>
      {text}{' '}
      <Link class="aside" to={{ thread: summary.thread_id, message }}>
        #{message}
      </Link>
    </>
  );
  return (
    <>
      <Part
        title="Acks owed"
        items={summary.awaiting_ack.map(({ message_id, agent_name }) =>
          source(message_id, agent_name),
        )}
      />
      <Part
        title="Open questions"
        items={[...Map.groupBy(summary.open_questions, ({ message_id }) => message_id)].map(
          ([id, own]) =>
            source(id, [
              <InlineMarkdown text={own[0]!.text} />,
              <span class="muted"> · for {few(own.map(({ agent_name }) => agent_name))}</span>,
            ]),
        )}
      />
      <Part title="Yet to reply" items={asOneLine(summary.awaiting_reply)} />
      <Part
        title="Action items"
        items={summary.action_items.map(({ text, done, message_id }) => [
          <Tick isDone={done} />,
          source(message_id, <InlineMarkdown text={text} />),
        ])}
      />
      <Part
        title="Key points"
        items={summary.key_points.map(({ text, message_id }) =>
          source(message_id, <InlineMarkdown text={text} />),
        )}
      />
      <Part
        title="Files"
        items={summary.files_mentioned.map((path) => (
          <Path of={path} />
        ))}
      />
      <Part title="Participants" items={asOneLine(summary.participants)} />
      {summary.truncated && <Empty>The summary is shortened.</Empty>}
    </>
  );
}
