import type { ComponentChildren, VNode } from 'preact';
import { few } from '../../common/text.js';
import type { MessageHeader, Receipt } from '../../mail/mail.answers.js';
import type { Unanswered } from '../../threads/threads.answers.js';
import { Badge, ImportanceBadge } from '../parts/badge.js';
import { Link } from '../parts/link.js';
import { Ago } from '../parts/times.js';

export const owesAck = ({ ack_required, to }: MessageHeader, receipt: Receipt): boolean =>
  ack_required && !receipt.acked_at && !receipt.ack_waived && to.includes(receipt.agent_name);

function stateOf(message: Unanswered, receipt: Receipt): string | undefined {
  if (owesAck(message, receipt)) return 'ack owed by';
  if (!receipt.read_at) return 'unread by';
  return message.awaiting_reply.includes(receipt.agent_name) ? 'no answer from' : undefined;
}

interface Props {
  message: Unanswered;
  /** A button. */
  children?: ComponentChildren;
}

export function MessageRow({ message, children }: Props): VNode {
  const { id, thread_id, subject, sender_name, importance, created_at, receipts } = message;
  const states = Map.groupBy(receipts, (receipt) => stateOf(message, receipt));
  states.delete(undefined);
  const asks = states.has('ack owed by') ? 'ack' : message.awaiting_reply.length > 0 && 'question';
  return (
    <li>
      <div class="line">
        <ImportanceBadge of={importance} />
        {importance === 'normal' && asks && <Badge tone="info">{asks}</Badge>}
        <Link class="subject grow" title={subject} to={{ thread: thread_id, message: id }}>
          {subject}
        </Link>
        <Ago time={created_at} />
      </div>
      <div class="line wraps">
        <p class="detail grow">
          from <bdi>{sender_name}</bdi>
          {[...states].map(
            ([state, own]) => ` · ${state} ${few(own.map(({ agent_name }) => agent_name))}`,
          )}
        </p>
        {children}
      </div>
    </li>
  );
}
