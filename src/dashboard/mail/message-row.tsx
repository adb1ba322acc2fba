import type { VNode } from 'preact';
import type { MessageHeader, Receipt } from '../../mail/mail.answers.js';
import { Badge, ImportanceBadge } from '../parts/badge.js';
import { Link } from '../parts/link.js';
import { Ago } from '../parts/times.js';
import { few } from '../parts/wording.js';

export const owesAck = ({ ack_required, to }: MessageHeader, receipt: Receipt): boolean =>
  ack_required && !receipt.acked_at && !receipt.ack_waived && to.includes(receipt.agent_name);

const namesOf = (receipts: Receipt[]): string => few(receipts.map(({ agent_name }) => agent_name));

/** A message in a list, with whoever has yet to deal with it. */
export function MessageRow({
  message,
}: {
  message: MessageHeader & { receipts: Receipt[] };
}): VNode {
  const { id, thread_id, subject, sender_name, importance, created_at, receipts } = message;
  const owing = receipts.filter((receipt) => owesAck(message, receipt));
  const unread = receipts.filter((receipt) => !receipt.read_at && !owesAck(message, receipt));
  return (
    <li>
      <div class="line">
        <ImportanceBadge of={importance} />
        {importance === 'normal' && owing.length > 0 && <Badge tone="info">ack</Badge>}
        <Link class="subject grow" title={subject} to={{ thread: thread_id, message: id }}>
          {subject}
        </Link>
        <Ago time={created_at} />
      </div>
      <p class="detail">
        from <bdi>{sender_name}</bdi>
        {owing.length > 0 && ` · ack owed by ${namesOf(owing)}`}
        {unread.length > 0 && ` · unread by ${namesOf(unread)}`}
      </p>
    </li>
  );
}
