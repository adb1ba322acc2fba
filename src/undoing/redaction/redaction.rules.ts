import { SERVICE_NAME } from '../../core/service-name.js';
import type { Warning } from '../../core/shapes.js';
import { characterCount, isSameName } from '../../core/text.js';
import { replySubject } from '../../mail/addressing.rules.js';
import type { Message } from '../../mail/mail.answers.js';
import { REDACTED, SHORTEST_TEXT, SoughtText } from './sought-text.js';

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

/** What becomes of one member's free text, given the object that has it. */
type Rule = (text: string, name: string, owner: Members) => string;

export class Redaction {
  /** The members that are no free text, in which it has met the text. */
  private readonly left = new Set<string>();

  private constructor(
    private readonly rule: Rule,
    private readonly sought?: SoughtText,
  ) {}

  static ofText(text: string): Redaction {
    const sought = new SoughtText(text);
    return new Redaction(
      (found, name, owner) => sought.removeFrom(found, cutOf(name, owner)),
      sought,
    );
  }

  /** The message, and what replies and notices have taken over from it. Other mail may be like it by chance. */
  static ofMessage({ id, thread_id, reply_to, subject, body_md }: Message): Redaction {
    // A reply's subject is another message's words.
    const own = reply_to === null ? [body_md, subject] : [body_md];
    const sought = own
      .filter((text) => characterCount(text.trim()) >= SHORTEST_TEXT)
      .map((text) => new SoughtText(text));
    return new Redaction((found, name, owner) => {
      const other = owner as Partial<Message>;
      if (!other.sender_name || other.id! < id) return found;
      if (other.id === id) return REDACTED;
      const isReply = other.reply_to !== null && isSameName(other.thread_id!, thread_id);
      if (!isReply && other.sender_name !== SERVICE_NAME) return found;
      if (isReply && name === 'subject')
        return reply_to === null && found === replySubject(subject)
          ? replySubject(REDACTED)
          : found;
      return sought.reduce((text, each) => each.removeFrom(text, cutOf(name, owner)), found);
    });
  }

  get warnings(): Warning[] {
    if (this.left.size === 0) return [];
    const detail = `The text is also in names or paths, which stay: ${[...this.left].sort().join(', ')}. Only deleting the project removes those.`;
    return [{ code: 'not_all_redacted', detail }];
  }

  /** Gives the very same value if nothing in it changes. */
  of<T>(value: T, name = ''): T {
    if (typeof value === 'string' && this.sought?.isIn(value)) this.left.add(name);
    if (typeof value !== 'object' || value === null) return value;
    const isList = Array.isArray(value);
    let copy: Members | undefined;
    for (const [key, member] of Object.entries(value as Members)) {
      const result =
        typeof member === 'string' && FREE_TEXT.includes(key)
          ? this.rule(member, key, value as Members)
          : this.of(member, isList ? name : key);
      if (result !== member)
        (copy ??= Object.assign(isList ? [] : {}, value as Members))[key] = result;
    }
    return (copy ?? value) as T;
  }
}

const cutOf = (name: string, { body_truncated }: Members): { isCut: boolean } => ({
  isCut: name === 'body_md' && body_truncated === true,
});
