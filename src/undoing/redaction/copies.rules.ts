// Tells a copy of a message's words from words that are only alike.
import { unique } from '../../common/collections.js';
import { fold, isLongEnough, REDACTED, SoughtText, type Surroundings } from './sought-text.js';

/** About four English words, or seven Chinese characters. */
const TELLING_BYTES = 20;
const SHORTEST_KEY = 10;

const LINE = /[^\r\n\u2028\u2029]+/g;
/** What begins a line of a quotation, a list or a heading. */
const MARKS = /^(?:\s|>|[-*+#]+\s|\d+[.)]\s|\[[ xX]\]\s)*/;
const QUOTATION = /^\s*>/;
const WORD = /[\w+/.~!@#$%^&*-]+/g;
/** A file with an extension, or names between slashes. */
const PATH = /^(?:[\w/.@-]+\.[a-z]{1,5}|(?=.*\/)[\w/.@-]+)$/;
/** Base64 has slashes too. */
const BASE64 = /^(?=.*[A-Z])(?=.*\d\D+\d|.*[A-Z]\d[A-Z])[A-Za-z\d/+]{30,}$/;
const SHORT_COMMIT = /^[a-f\d]{7,12}$/;
/** More digits than a name such as base64Encode has. */
const DIGITS = /\d{3}|\d\D+\d/;
/** Nothing but words, and the punctuation of a sentence. */
const PROSE = /^[\p{L}\s,'’-]+[.!?:。！？：]*$/u;

const isPath = (word: string): boolean => PATH.test(word) && !BASE64.test(word);

/** A subject or a reason as the service copies it: whole, after a colon or in backticks. */
export const AS_A_TITLE: Surroundings = {
  before: /(?:^|: |` ?)$/,
  after: /^(?:$|…| ?`| AND \d+ MORE$)/,
};

const bare = (line: string): string => line.slice(MARKS.exec(line)![0].length).trimEnd();

const linesOf = (text: string): string[] => (text.match(LINE) ?? []).map(bare).filter(Boolean);

/** Whether a word looks like a key or a password: it mixes letters with digits, and is neither a path nor a commit. */
const isKey = (word: string): boolean =>
  word.length >= SHORTEST_KEY &&
  /[a-z]\d|\d[a-z]/i.test(word) &&
  (DIGITS.test(word) || word.length >= TELLING_BYTES) &&
  !isPath(word) &&
  !SHORT_COMMIT.test(word);

const keysIn = (text: string): string[] =>
  unique((text.match(WORD) ?? []).flatMap((word) => word.match(/\w(?:.*\w)?/) ?? [])).filter(isKey);

/** Whether nobody would write this line again by chance. A path or a commit is written again on purpose. */
function isTelling(line: string): boolean {
  const word = line.replaceAll('`', '');
  if (!isLongEnough(line) || isPath(word) || SHORT_COMMIT.test(word)) return false;
  return Buffer.byteLength(line) >= TELLING_BYTES || !PROSE.test(line);
}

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
  private readonly keys: Set<string>;
  private readonly tellingLines: Set<string>;
  private readonly lines: Set<string>;
  private readonly whole: string;
  private readonly quoted: Set<string>;

  /** `subject` is empty if it is not the message's own. */
  constructor(subject: string, body: string) {
    const lines = linesOf(`${subject}\n${body}`);
    const telling = lines.filter(isTelling);
    this.keys = new Set(keysIn(`${subject}\n${body}`));
    this.telling = new SoughtText([...[body.trim()].filter(isTelling), ...telling, ...this.keys]);
    this.tellingLines = new Set(telling.map(fold));
    this.lines = new Set(lines.map(fold));
    this.whole = [...this.lines].join(' ');
    const quotations = body.match(LINE)?.filter((line) => QUOTATION.test(line));
    this.quoted = new Set(quotations?.map((line) => fold(bare(line))));
  }

  /** Whether a text has one of its keys, or one of its telling lines as a line. */
  sharesWith(text: string): boolean {
    return (
      (this.keys.size > 0 && keysIn(text).some((word) => this.keys.has(word))) ||
      (this.tellingLines.size > 0 &&
        linesOf(text).some((line) => this.tellingLines.has(fold(line))))
    );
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

  /** For any other text, which may be quoting something else: only telling lines, and those with a key. */
  removeTellingQuotations(text: string): string {
    return blankQuotations(text, (words) => this.sharesWith(words));
  }
}
