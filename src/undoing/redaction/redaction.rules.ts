import type { StoredEvent } from '../../core/events.js';
import type { Warning } from '../../core/shapes.js';
import type { RedactAnswer } from '../undoing.answers.js';
import { SHORTEST_TEXT, SoughtText } from './sought-text.js';

/** The members and columns that hold free text, in whatever is stored. */
export const FREE_TEXT = [
  'subject',
  'body_md',
  'result',
  'reason',
  'task_description',
  'model',
  'label',
  'detail',
];

/** These say where an agent works. Like other names and paths they stay, as hooks decide by them what to deny. */
export const PLACES = ['host', 'checkout', 'branch', 'target'];

export type Members = Record<string, unknown>;

/** A text in something that is stored. */
export interface Found {
  text: string;
  /** Its member, or that of the list which it is in. */
  name: string;
  owner: Members;
  /** The event that it is in, if it is in one. */
  event?: StoredEvent;
}

/** The same value with each text as `change` gives it. Gives the very same value if nothing changes. */
function mapTexts<T>(value: T, change: (found: Found) => string, listName?: string): T {
  if (typeof value !== 'object' || value === null) return value;
  const owner = value as Members;
  let copy: Members | undefined;
  for (const [key, member] of Object.entries(owner)) {
    const name = listName ?? key;
    const result =
      typeof member === 'string'
        ? change({ text: member, name, owner })
        : mapTexts(member, change, Array.isArray(member) ? name : undefined);
    if (result !== member)
      (copy ??= Object.assign(Array.isArray(value) ? [] : {}, owner))[key] = result;
  }
  return (copy ?? value) as T;
}

/** Whether it is the beginning of a body that an answer had no room for. */
export const isCut = ({ name, owner }: Found): boolean =>
  (name === 'body_md' && owner.body_truncated === true) ||
  (name === 'result' && owner.result_truncated === true);

/** What to take out of a project. It is shown the whole log in order, and then all else that is stored. */
export abstract class Redaction {
  of<T>(value: T, event?: StoredEvent): T {
    return mapTexts(value, (found) =>
      FREE_TEXT.includes(found.name) ? this.ofFreeText({ ...found, event }) : this.ofName(found),
    );
  }

  /** What the answer says of it, once all has been seen. */
  abstract outcome(): Pick<RedactAnswer, 'also'> & { warnings: Warning[] };

  /** For the reason that is given for the redaction itself. */
  abstract removeFrom(text: string): string;

  protected abstract ofFreeText(found: Found): string;

  protected ofName({ text }: Found): string {
    return text;
  }
}

export const notAllRedacted = (detail: string): Warning => ({ code: 'not_all_redacted', detail });

/** Takes one text out wherever it is. */
export class TextRedaction extends Redaction {
  private readonly sought: SoughtText;
  /** The members that are no free text, in which it has met the text. */
  private readonly left = new Set<string>();

  constructor(text: string) {
    super();
    this.sought = new SoughtText(text);
  }

  outcome(): { warnings: Warning[] } {
    const where = [...this.left].sort().join(', ');
    const detail = `The text is also in names or paths, which stay: ${where}. Only deleting the project removes those.`;
    return { warnings: where ? [notAllRedacted(detail)] : [] };
  }

  removeFrom(text: string): string {
    return this.sought.removeFrom(text);
  }

  protected ofFreeText(found: Found): string {
    return this.sought.removeFrom(found.text, { isCut: isCut(found) });
  }

  protected override ofName({ text, name }: Found): string {
    if (text.length >= SHORTEST_TEXT && this.sought.isIn(text)) this.left.add(name);
    return text;
  }
}
