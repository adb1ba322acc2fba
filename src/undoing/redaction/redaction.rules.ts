import { SERVICE_NAME } from '../../core/service-name.js';
import type { Warning } from '../../core/shapes.js';
import { isSameName } from '../../core/text.js';
import { replySubject } from '../../mail/addressing.rules.js';
import type { Message } from '../../mail/mail.answers.js';
import { isLongEnough, REDACTED, SoughtText } from './sought-text.js';

/**
 * The members and columns that hold free text, in whatever is stored. The rest are names, paths and
 * ids, which other things refer to.
 */
export const FREE_TEXT = [
  'subject',
  'body_md',
  'reason',
  'task_description',
  'program',
  'model',
  'host',
  'checkout',
  'branch',
  'target',
  'label',
  'detail',
];

type Members = Record<string, unknown>;

export class Redaction {
  /** The members that are no free text, in which it has met the text. */
  private readonly left = new Set<string>();

  private constructor(
    private readonly sought: SoughtText[],
    /** Set if it is of one message, and not of a text wherever that is. */
    private readonly message?: Message,
  ) {}

  static ofText(text: string): Redaction {
    return new Redaction([new SoughtText(text)]);
  }

  static ofMessage(message: Message): Redaction {
    const { reply_to, subject, body_md } = message;
    // A reply's subject is another message's words.
    const own = reply_to === null ? [body_md, subject] : [body_md];
    return new Redaction(
      own.filter(isLongEnough).map((text) => new SoughtText(text)),
      message,
    );
  }

  get warnings(): Warning[] {
    const code = 'not_all_redacted';
    const parent = this.message?.reply_to;
    if (parent)
      return [
        {
          code,
          detail: `It took its subject from message ${parent}, which stays, as do other replies.`,
        },
      ];
    const where = [...this.left].sort().join(', ');
    const detail = `The text is also in names or paths, which stay: ${where}. Only deleting the project removes those.`;
    return where ? [{ code, detail }] : [];
  }

  removeFrom(text: string, isCut = false): string {
    return this.sought.reduce((rest, each) => each.removeFrom(rest, { isCut }), text);
  }

  /** Gives the very same value if nothing in it changes. */
  of<T>(value: T, name = ''): T {
    if (typeof value === 'string' && !this.message && this.sought[0]!.isIn(value))
      this.left.add(name);
    if (typeof value !== 'object' || value === null) return value;
    const isList = Array.isArray(value);
    let copy: Members | undefined;
    for (const [key, member] of Object.entries(value as Members)) {
      const result =
        typeof member === 'string' && FREE_TEXT.includes(key)
          ? this.ofFreeText(member, key, value as Members)
          : this.of(member, isList ? name : key);
      if (result !== member)
        (copy ??= Object.assign(isList ? [] : {}, value as Members))[key] = result;
    }
    return (copy ?? value) as T;
  }

  /** Of a message, only replies and notices have copies. Other mail may be like it by chance. */
  private ofFreeText(text: string, name: string, owner: Members): string {
    const { message } = this;
    const isCut = name === 'body_md' && owner.body_truncated === true;
    if (!message) return this.removeFrom(text, isCut);
    const other = owner as Partial<Message>;
    if (!other.sender_name || other.id! < message.id) return text;
    if (other.id === message.id) return REDACTED;
    if (other.sender_name === SERVICE_NAME) return this.removeFrom(text, isCut);
    const isReply = other.reply_to !== null || /^\s*re:/i.test(other.subject!);
    if (!isReply || !isSameName(other.thread_id!, message.thread_id)) return text;
    const isTakenOver =
      name === 'subject' && message.reply_to === null && text === replySubject(message.subject);
    return isTakenOver ? replySubject(REDACTED) : this.removeFrom(text, isCut);
  }
}
