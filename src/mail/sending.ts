import { agentNamed, ROSTER } from '../agents/agents.lookups.js';
import type { Roster } from '../agents/agents.queries.js';
import { unknownAgent } from '../agents/roster.js';
import { nearNames } from '../common/near-names.js';
import { quote } from '../common/text.js';
import { addSeconds } from '../common/time.js';
import type { Warning } from '../core/shapes.js';
import { withAdvice } from '../protocol/advice.js';
import { didYouMean } from '../protocol/next-step.js';
import { fieldProblem } from '../protocol/problem.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import type { Wanted } from '../store/lookups.js';
import { insertRows, tableOf } from '../store/tables.js';
import type { Transaction } from '../store/transaction.js';
import { distinctAddressees, expectation, type Addressees } from './addressing.rules.js';
import { readCounts } from './inbox.queries.js';
import type { Letter } from './letter.js';
import type { Message } from './mail.answers.js';
import { MessageRecord, PremiseRecord } from './mail.entities.js';
import type { MessageSent } from './mail.events.js';
import { EVERYONE } from './mail.inputs.js';
import { threadNamed } from './mail.lookups.js';
import { mailProjection } from './mail.projection.js';
import { findMessage } from './messages.queries.js';
import type { Notice } from './notices.rules.js';

/** A message before it has an id. Names are spelled as stored. */
export type NewMessage = Pick<
  Message,
  'sender_name' | 'to' | 'subject' | 'body_md' | 'importance'
> &
  Partial<Pick<Message, 'cc' | 'thread_id' | 'reply_to' | 'ack_required'> & Letter>;

/** Records a message. One with a caller's text comes from `prepareLetter`. */
export function recordMessage(tx: Transaction, message: NewMessage): Message {
  const {
    sender_name,
    to,
    cc = [],
    subject,
    body_md,
    importance,
    ack_required = false,
    reply_to = null,
  } = message;
  const id = tx.nextId(MessageRecord);
  const thread_id = message.thread_id ?? `msg-${id}`;
  const data = {
    id,
    thread_id,
    reply_to,
    sender_name,
    to,
    cc,
    subject,
    body_md,
    importance,
    ack_required,
  };
  const event: MessageSent = {
    type: 'message.sent',
    agent_name: sender_name,
    data,
    analysis: message.analysis,
  };
  tx.record([event]);
  return { ...data, created_at: tx.now };
}

/** A notice with more premises than this is not followed, and so is never withdrawn. Those of a wait also say who has been told. */
const MOST_PREMISES = 100;
const FOLLOWED_SECONDS = 7 * 86_400;

/** Gives its id. */
export function recordNotice(tx: Transaction, notice: Notice): number {
  const { to, subject, importance, advice = [], premises = [] } = notice;
  const body_md = withAdvice(notice.body_md, advice);
  const { id } = recordMessage(tx, {
    sender_name: SERVICE_NAME,
    to: [to],
    subject,
    body_md,
    importance,
  });
  const own = {
    project_id: tx.projectId,
    message_id: id,
    agent_name: to,
    until: addSeconds(tx.now, FOLLOWED_SECONDS),
  };
  const rows = premises.map((premise, place) => ({
    id: null,
    name: null,
    ...premise,
    ...own,
    place,
  }));
  if (rows.length <= MOST_PREMISES || premises[0]!.kind === 'awaited')
    tx.effect(...insertRows(tableOf(PremiseRecord), rows));
  return id;
}

const wantsEveryone = ({ to, cc }: Addressees): boolean =>
  to.includes(EVERYONE) || cc.includes(EVERYONE);

/** What `address` looks up. */
export function addressNeeds(given: Addressees): Wanted[] {
  const names = [...given.to, ...given.cc].filter((name) => name !== EVERYONE);
  return [...names.map(agentNamed), ...(wantsEveryone(given) ? [ROSTER] : [])];
}

/** Spells the recipients as stored. A name that has not started is kept, unless `strict` and not `trusted`. */
export async function address(
  tx: Transaction,
  sender: string,
  given: Addressees,
  { strict = false, pin = false, what = 'message', trusted = [] as string[] } = {},
): Promise<Addressees & { warnings: Warning[] }> {
  const started = async (): Promise<Roster> =>
    (await tx.find(ROSTER)).filter(({ name, state }) => state !== 'expected' && name !== sender);
  const running = new Set(
    (wantsEveryone(given) ? await started() : [])
      .filter(({ state }) => state === 'started')
      .map(({ name }) => name),
  );
  const addressees = distinctAddressees(given, [...running], { mayBeNobody: pin });

  const warnings: Warning[] = [];
  const newcomers: string[] = [];
  for (const field of ['to', 'cc'] as const) {
    for (const [index, name] of addressees[field].entries()) {
      if (running.has(name)) continue;
      const agent = await tx.find(agentNamed(name));
      addressees[field][index] = agent?.name ?? name;
      if (agent?.state === 'ended')
        warnings.push({
          code: 'recipient_ended',
          detail: `${agent.name} has ended its session; the ${what} is kept in case it comes back.`,
        });
      if (agent?.state === 'started' || agent?.state === 'ended') continue;
      if (strict && !trusted.includes(agent?.name ?? name))
        throw unknownAgent(field, name, await started());
      // A retired name is listed again, as mail must not wait where nobody sees it.
      if (agent?.state !== 'expected') newcomers.push(agent?.name ?? name);
      const known = (await started()).map((other) => other.name);
      const near = didYouMean(nearNames(name, known));
      warnings.push({
        code: 'recipient_not_started',
        detail:
          `${quote(name)} ${agent?.state === 'retired' ? 'was retired' : 'has not started'}; the ${what} is kept for it. ${near}`.trim(),
      });
    }
  }
  tx.record(newcomers.map((name) => expectation(sender, name)));
  return { ...addressees, warnings };
}

/** What `spellThread` looks up. */
export const threadNeeds = (threadId: string | undefined): Wanted[] =>
  threadId === undefined ? [] : [threadNamed(threadId)];

/** A given thread's id as first spelled. Only the service begins threads named `msg-<n>`. */
export async function spellThread(
  tx: Transaction,
  threadId: string | undefined,
): Promise<string | undefined> {
  if (threadId === undefined) return undefined;
  const existing = await tx.find(threadNamed(threadId));
  const messageId = /^msg-(\d+)$/i.exec(threadId)?.[1];
  if (existing || !messageId) return existing ?? threadId;
  const message = Number.isSafeInteger(Number(messageId))
    ? await findMessage(tx.reading(mailProjection), tx.projectId, Number(messageId))
    : undefined;
  const near = message
    ? `Message ${message.id} is in the thread ${quote(message.thread_id)}. `
    : '';
  throw fieldProblem(
    'unknown_thread',
    'thread_id',
    `No thread is named ${quote(threadId)}.`,
    `${near}Leave thread_id out to begin a thread, or choose a name that is not msg-<number>.`,
  );
}

export async function unreadCount(tx: Transaction, agentName: string): Promise<number> {
  return (await readCounts(tx.reading(mailProjection), tx.projectId, agentName)).unread;
}
