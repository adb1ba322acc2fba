import { unique } from '../../common/collections.js';
import { isSameName, nameKey } from '../../common/text.js';
import type { Warning } from '../../core/shapes.js';
import { withoutRe } from '../../mail/addressing.rules.js';
import type { Message } from '../../mail/mail.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { namesOf } from '../../protocol/redacted-words.js';
import { REPORT_ENDINGS } from '../../protocol/report-subject.js';
import { SERVICE_NAME } from '../../protocol/service-name.js';
import { reportSubject } from '../../tasks/outcomes/report.rules.js';
import type { AlsoRedacted } from '../undoing.answers.js';
import { AS_A_TITLE, Copies } from './copies.rules.js';
import { type Found, isCut, notAllRedacted, Redaction } from './redaction.rules.js';
import { REDACTED, SoughtText } from './sought-text.js';

type Titled = Pick<Message, 'id' | 'subject'>;

/** The tasks and the messages whose subjects the service copied into a message. */
export interface Sources {
  tasks: Titled[];
  messages: Titled[];
}

const idsIn = (text: string, pattern: RegExp): number[] =>
  unique([...text.matchAll(pattern)].map(([, id]) => Number(id)));

/** The service names each task and message that it copies from. */
const tasksIn = (text: string): number[] => idsIn(text, /^(?:- )?Task (\d{1,15})\b/gm);
const messagesIn = (text: string): number[] => idsIn(text, /^- #(\d{1,15}) /gm);

const isNotice = ({ sender_name }: Partial<Message>): boolean => sender_name === SERVICE_NAME;

/** The ids of what a message may have been made from. */
export const namedIn = (message: Message): Record<keyof Sources, number[]> =>
  isNotice(message)
    ? { tasks: tasksIn(message.body_md), messages: messagesIn(message.body_md) }
    : { tasks: tasksIn(message.subject), messages: [] };

/** Those of the named that it was made from. An agent's mail is made from a task only as that task's report. */
export function sourcesOf(message: Message, tasks: Titled[], messages: Titled[]): Sources {
  const isListed = ({ subject }: Titled): boolean =>
    new SoughtText(subject, AS_A_TITLE).isIn(message.body_md);
  const isReported = (task: Titled): boolean =>
    (Object.keys(REPORT_ENDINGS) as (keyof typeof REPORT_ENDINGS)[]).some(
      (ending) => reportSubject(task, ending) === message.subject,
    );
  return {
    tasks: tasks.filter(isNotice(message) ? isListed : isReported),
    messages: messages.filter(isListed),
  };
}

type Things = Record<keyof AlsoRedacted, Set<number>>;

const noThings = (): Things => ({ messages: new Set(), tasks: new Set(), reservations: new Set() });

function listed({ messages, tasks, reservations }: Things): AlsoRedacted {
  const some = (ids: Set<number>): number[] => [...ids].slice(0, LIMITS.idsPerCall);
  return { messages: some(messages), tasks: some(tasks), reservations: some(reservations) };
}

function note(things: Things, { owner }: Found): void {
  const { id } = (owner.reservation ?? owner) as { id: number };
  if ('sender_name' in owner) things.messages.add(id);
  else if ('created_by' in owner) things.tasks.add(id);
  else if ('reservation' in owner || 'expires_at' in owner) things.reservations.add(id);
}

/** Takes one message, what it was made from, and what was copied from either. Words that are only alike stay. */
export class MessageRedaction extends Redaction {
  private readonly copies: Copies;
  /** The subjects that go: the message's own and those of its sources. */
  private readonly titles: SoughtText;
  private readonly taskIds: Set<number>;
  /** The messages that have one of those subjects, and their threads, as far as the log has been seen. */
  private readonly bearers: Set<number>;
  private readonly threads = new Set<string>();
  private readonly changed = noThings();
  private readonly left = noThings();

  constructor(
    private readonly message: Message,
    { tasks, messages }: Sources,
  ) {
    super();
    // A reply's subject is another message's words.
    const originals = [...(message.reply_to === null ? [message] : []), ...messages];
    this.copies = new Copies(message.reply_to === null ? message.subject : '', message.body_md);
    this.titles = new SoughtText(
      [...originals, ...tasks].map(({ subject }) => withoutRe(subject)),
      AS_A_TITLE,
    );
    this.taskIds = new Set(tasks.map(({ id }) => id));
    this.bearers = new Set(originals.map(({ id }) => id));
  }

  outcome(): { also: AlsoRedacted; warnings: Warning[] } {
    const parent = this.message.reply_to;
    const others = namesOf(listed(this.left));
    const details = [
      parent && `It took its subject from message ${parent}, which stays, as do other replies.`,
      others &&
        `A line of it, or a word that may be a key, is also in ${others}. If that is the secret, redact it as a text.`,
    ];
    return {
      also: listed(this.changed),
      warnings: details.flatMap((detail) => (detail ? notAllRedacted(detail) : [])),
    };
  }

  removeFrom(text: string): string {
    return this.copies.telling.removeFrom(text);
  }

  protected ofFreeText(found: Found): string {
    const { owner, text, event } = found;
    const isOwn = 'sender_name' in owner && owner.id === this.message.id;
    if (event && 'sender_name' in owner) this.follow(owner as Message);
    if (isOwn) return REDACTED;
    const rest = this.ofOther(found);
    if (event && rest !== text) note(this.changed, found);
    if (event && !isNotice(owner) && this.copies.sharesWith(rest)) note(this.left, found);
    return rest;
  }

  /** Notes a message whose subject was made from one that goes. */
  private follow(other: Message): void {
    const { tasks, messages } = namedIn(other);
    const isBearer =
      this.bearers.has(other.id) ||
      tasks.some((id) => this.taskIds.has(id)) ||
      messages.some((id) => this.bearers.has(id)) ||
      (withoutRe(other.subject) !== other.subject && this.threads.has(nameKey(other.thread_id)));
    if (!isBearer) return;
    this.bearers.add(other.id);
    this.threads.add(nameKey(other.thread_id));
  }

  private ofOther(found: Found): string {
    const { text, name, owner } = found;
    if ('sender_name' in owner) return this.ofMail(found);
    // A stored answer has the words of a task's report, and the task's subject, in these.
    const isReport = name === 'result' || (name === 'body_md' && 'outcome' in owner);
    if (isReport && owner.message_id === this.message.id) return REDACTED;
    if (isReport) return this.copies.telling.removeFrom(text, { isCut: isCut(found) });
    if (name === 'subject' && this.taskIds.has(owner.task_id as number)) return REDACTED;
    if ('created_by' in owner) return this.ofTask(found);
    if (name !== 'reason') return text;
    if (tasksIn(text).some((id) => this.taskIds.has(id))) return this.titles.removeFrom(text);
    const isQuoted =
      owner.cause === 'forced' && this.isMadeWithIt(found) && this.copies.quotes(text);
    return isQuoted ? REDACTED : text;
  }

  private ofTask(found: Found): string {
    const { text, name, owner } = found;
    if (!this.taskIds.has(owner.id as number)) return this.copies.removeTellingQuotations(text);
    if (name === 'subject') return REDACTED;
    return this.copies.telling.removeFrom(text, { isCut: isCut(found) });
  }

  private ofMail(found: Found): string {
    const { copies, message } = this;
    const other = found.owner as Message;
    let { text } = found;
    if (this.bearers.has(other.id) && (found.name === 'subject' || isNotice(other)))
      text = this.titles.removeFrom(text);
    if (isNotice(other) && this.isMadeWithIt(found)) return copies.removeQuotations(text);
    if (other.id < message.id) return text;
    if (!isSameName(other.thread_id, message.thread_id))
      return copies.removeTellingQuotations(text);
    return copies.removeQuotations(copies.telling.removeFrom(text, { isCut: isCut(found) }));
  }

  /** Whether the message is a notice from the very write that this is from, as of a forced release. */
  private isMadeWithIt({ event, owner }: Found): boolean {
    return isNotice(this.message) && (event?.at ?? owner.created_at) === this.message.created_at;
  }
}
