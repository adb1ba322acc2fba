import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { cut, few } from '../../common/text.js';
import type { Receipt } from '../../mail/mail.answers.js';
import { SERVICE_NAME } from '../../protocol/service-name.js';
import type { TrackedMessage } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { Badge, ImportanceBadge } from '../parts/badge.js';
import { AgentLink, Link } from '../parts/link.js';
import { Markdown } from '../parts/markdown.js';
import { FailureNote } from '../parts/panel.js';
import { Ago } from '../parts/times.js';
import { fullTime } from '../parts/wording.js';
import { route } from '../place/route.js';
import { aimScroll } from '../place/scrolling.js';
import { useKept, visit } from '../place/visit.js';
import { OwnReceipt } from '../stepping-in/own-receipt.js';
import { RedactButton } from '../stepping-in/redact.js';
import { ReplyButton } from '../stepping-in/reply-form.js';
import { owesAck } from './message-row.js';

const FIRST_CHARACTERS = 6000;
const FIRST_RECEIPTS = 8;

/** A page of messages shares its room for bodies, so one that was cut is fetched whole. */
function Body({ message, isChosen }: { message: TrackedMessage; isChosen: boolean }): VNode {
  const { id, body_md, body_truncated } = message;
  const [isOpened, setOpened] = useKept(`whole ${id}`, false);
  const { data, failure } = useQuery({
    key: ['body', id, body_truncated],
    keepsLastAnswer: true,
    load: async (call) =>
      body_truncated ? (await call('get_message', { id })).message.body_md : body_md,
  });
  const body = (body_truncated && data) || body_md;
  const shown = isOpened || isChosen ? body : cut(body, FIRST_CHARACTERS);
  return (
    <>
      <Markdown text={shown} match={isChosen ? route.value.match : undefined} />
      <FailureNote failure={failure} />
      {shown !== body && <button onClick={() => setOpened(true)}>Show the whole message</button>}
    </>
  );
}

function ReceiptBadge({ receipt, isOwed }: { receipt: Receipt; isOwed: boolean }): VNode {
  const { agent_name, read_at, acked_at } = receipt;
  const time = acked_at ?? read_at;
  const state = receipt.withdrawn
    ? 'withdrawn'
    : acked_at
      ? 'acknowledged'
      : read_at
        ? 'read'
        : 'unread';
  return (
    <li title={time ? fullTime(time) : undefined}>
      <Badge tone={isOwed ? 'warning' : time ? 'good' : 'plain'}>
        <bdi>{agent_name}</bdi>: {state}
        {isOwed && ', ack owed'}
      </Badge>
    </li>
  );
}

function Receipts({ message }: { message: TrackedMessage }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const { receipts } = message;
  const shown = showsAll ? receipts : receipts.slice(0, FIRST_RECEIPTS);
  return (
    <ul class="receipts grow" aria-label="Receipts">
      {shown.map((receipt) => (
        <ReceiptBadge receipt={receipt} isOwed={owesAck(message, receipt)} />
      ))}
      {shown.length < receipts.length && (
        <li>
          <button class="small" onClick={() => setShowsAll(true)}>
            {receipts.length - shown.length} more
          </button>
        </li>
      )}
    </ul>
  );
}

interface Props {
  message: TrackedMessage;
  awaitingReply: string[];
  threadSubject: string;
  isChosen: boolean;
}

/** Shows its first match, or else its beginning. */
function reveal(card: HTMLElement): void {
  card.querySelector('header')!.scrollIntoView({ block: 'start' });
  const match = card.querySelector('mark');
  if (match && match.getBoundingClientRect().bottom > innerHeight)
    match.scrollIntoView({ block: 'center' });
}

export function MessageCard({ message, awaitingReply, threadSubject, isChosen }: Props): VNode {
  const { id, thread_id, sender_name, to, cc, subject } = message;
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isChosen && !visit.peek().isReturn) aimScroll(() => card.current && reveal(card.current));
  }, [isChosen && visit.value]);
  return (
    <article
      ref={card}
      class={isChosen ? 'message chosen' : 'message'}
      aria-label={`Message ${id}`}
    >
      <header class="line wraps">
        {sender_name === SERVICE_NAME ? <b>{sender_name}</b> : <AgentLink name={sender_name} />}
        <span class="detail grow" title={[...to, ...cc].join(', ')}>
          to {few(to)}
          {cc.length > 0 && ` · cc ${few(cc)}`}
        </span>
        <ImportanceBadge of={message.importance} />
        <Link class="aside" to={{ thread: thread_id, message: id }}>
          #{id}
        </Link>
        <Ago time={message.created_at} />
      </header>
      {![threadSubject, `Re: ${threadSubject}`].includes(subject) && <h2 dir="auto">{subject}</h2>}
      <Body message={message} isChosen={isChosen} />
      <footer class="line wraps">
        <Receipts message={message} />
        <RedactButton message={message} />
        <OwnReceipt message={{ ...message, awaiting_reply: awaitingReply }} />
        <ReplyButton message={message} />
      </footer>
    </article>
  );
}
