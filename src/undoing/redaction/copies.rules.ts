// Tells a copy of a message's words from words that are only alike.
import { unique } from '../../core/collections.js';
import { fold, isLongEnough, REDACTED, SoughtText, type Surroundings } from './sought-text.js';

/** About four English words, or seven Chinese characters. */
const TELLING_BYTES = 20;
const SHORTEST_KEY = 10;

const LINE = /[^\r\n\u2028\u2029]+/g;
/** What begins a line of a quotation, a list or a heading. */
const MARKS = /^(?:\s|>|[-*+#]+\s|\d+[.)]\s|\[[ xX]\]\s)*/;
const QUOTATION = /^\s*>/;
const WORD = /[\w+/.~!@#$%^&*-]+/g;
/** A file with an extension, or a folder in lower case. */
const PATH = /^(?:[\w/.@-]+\.[a-z]{1,5}|(?=.*\/)[a-z\d_/.-]+)$/;
/** More digits than a name such as base64Encode has. */
const DIGITS = /\d{3}|\d\D+\d/;

/** A subject or a reason as the service copies it: whole, after a colon or in backticks. */
export const AS_A_TITLE: Surroundings = {
  before: /(?:^|: |` ?)$/,
  after: /^(?:$|…| ?`| AND \d+ MORE$)/,
};

const bare = (line: string): string => line.slice(MARKS.exec(line)![0].length).trimEnd();

const linesOf = (text: string): string[] => (text.match(LINE) ?? []).map(bare).filter(Boolean);

/** The words that look like a key or a password: long, with letters and digits mixed, and no path. */
function keysIn(text: string): string[] {
  const words = (text.match(WORD) ?? []).flatMap((word) => word.match(/\w(?:.*\w)?/) ?? []);
  return unique(words).filter(
    (word) =>
      word.length >= SHORTEST_KEY &&
      /[a-z]\d|\d[a-z]/i.test(word) &&
      DIGITS.test(word) &&
      !PATH.test(word),
  );
}

/** Whether nobody would write this line again by chance. A path is written again on purpose. */
const isTelling = (line: string): boolean =>
  isLongEnough(line) &&
  !PATH.test(line.replaceAll('`', '')) &&
  (Buffer.byteLength(line) >= TELLING_BYTES || /\d/.test(line));

/** The text with each quoted line that is a copy blanked out. Its marks stay. */
function blankQuotations(text: string, isCopy: (words: string) => boolean): string {
  return text.replace(LINE, (line) => {
    const words = QUOTATION.test(line) && bare(line);
    return words && isCopy(words) ? line.trimEnd().slice(0, -words.length) + REDACTED : line;
  });
}

/** The words of one message, as later mail may have copied them. */
export class Copies {
  /** Its telling lines and its keys, which are copies wherever they stand in an answer to it. */
  readonly telling: SoughtText;
  readonly keys: SoughtText;
  private readonly keyWords: Set<string>;
  private readonly lines: Set<string>;
  private readonly whole: string;
  private readonly quoted: Set<string>;

  constructor({ subject, body_md }: { subject: string; body_md: string }) {
    const keys = keysIn(`${subject}\n${body_md}`);
    this.keys = new SoughtText(keys);
    this.keyWords = new Set(keys);
    this.telling = new SoughtText([...[body_md, ...linesOf(body_md)].filter(isTelling), ...keys]);
    this.lines = new Set([subject, ...linesOf(body_md)].map((line) => fold(line.trim())));
    this.whole = [...this.lines].join(' ');
    const quotations = body_md.match(LINE)?.filter((line) => QUOTATION.test(line));
    this.quoted = new Set(quotations?.map((line) => fold(bare(line))));
  }

  hasKeyOf(text: string): boolean {
    return this.keyWords.size > 0 && keysIn(text).some((word) => this.keyWords.has(word));
  }

  /** Whether the message quotes all of this text. */
  quotes(text: string): boolean {
    return linesOf(text).every((line) => this.quoted.has(fold(line)));
  }

  /** For mail that answers it: each quoted line that is a line of the message, or a good part of one. */
  removeQuotations(text: string): string {
    return blankQuotations(text, (words) => {
      const part = fold(words.replace(/^(?:…|\.{3})|(?:…|\.{3})$/g, '').trim());
      return this.lines.has(fold(words)) || (isLongEnough(part) && this.whole.includes(part));
    });
  }

  /** For other mail, which may be quoting something else: only telling lines, and those with a key. */
  removeTellingQuotations(text: string): string {
    return blankQuotations(
      text,
      (words) => (isTelling(words) && this.lines.has(fold(words))) || this.hasKeyOf(words),
    );
  }
}
