import type { Message } from '../mail.answers.js';
import { type Outline, outlineOf, type Point } from '../markdown/outline.js';
import { ALL_CLEAR, LIKELY_CUES, MAY_ASK, PLAIN_CUES, PROGRESS, QUESTION } from './cues.js';

const CUES = [...PLAIN_CUES, ...LIKELY_CUES];
const ANY_CUE = new RegExp(CUES.map(({ source }) => source).join('|'), 'i');

type Text = Pick<Message, 'subject' | 'body_md'>;
type Wording = Pick<Point, 'text' | 'heading'>;

/** What a thread's summary must know of a message, however many come after it. */
export interface Gist {
  /** It has a decision, a blocker or a verdict. */
  isNotable: boolean;
  hasQuestion: boolean;
}

export const sentencesOf = (text: string): string[] =>
  text.split(/(?<=[.!?] |[。！？])(?![。！？）”])/);

/** A question mark or a cue in a code span or an address is none of the writer's. */
const ownWords = (sentence: string): string =>
  sentence.replace(/`[^`]{1,200}`|\bhttps?:\S*[^\s?]/g, 'x').trim();

const isQuestion = (sentence: string): boolean => QUESTION.test(ownWords(sentence));

function cueIn(sentence: string, cues: RegExp[]): RegExp | undefined {
  if (!ANY_CUE.test(sentence) || isQuestion(sentence)) return undefined;
  const words = ownWords(sentence).replace(ALL_CLEAR, '');
  return cues.find((cue) => cue.test(words));
}

const isNone = (text: string): boolean => /^(?:none|n\/a|nothing|暂?无|没有)[.。]?$/i.test(text);

export interface Weight {
  cue: RegExp;
  /** The index of the sentence that has it. */
  from: number;
}

/** What makes a point a decision, a blocker or a verdict, if anything. */
export function weightOf({ text, heading }: Wording): Weight | undefined {
  // Under a heading such as "Decisions", a point needs no cue of its own.
  const above = heading.length < 60 && !isNone(text) && cueIn(heading, CUES);
  if (above) return { cue: above, from: 0 };
  const cues = PROGRESS.test(text) ? PLAIN_CUES : CUES;
  for (const [from, sentence] of sentencesOf(text).entries()) {
    const cue = cueIn(sentence, cues);
    if (cue) return { cue, from };
  }
  return undefined;
}

/** A reply's subject is another message's words. */
const ownSubject = ({ subject }: Text): string[] => (/^\s*re:/i.test(subject) ? [] : [subject]);

export const subjectPoints = (message: Text): Wording[] =>
  ownSubject(message).map((text) => ({ text, heading: '' }));

/** A heading without its marks, or a row's cells. */
const partsOfTitle = (title: string): string[] =>
  MAY_ASK.test(title)
    ? title
        .replace(/^#+ /, '')
        .split(/\|| #{1,6}$/)
        .filter((part) => MAY_ASK.test(part))
    : [];

export function questionsIn(message: Text, { points, todos, titles }: Outline): string[] {
  const texts = [...points, ...todos.filter(({ done }) => !done)].map(({ text }) => text);
  const inBody = [...texts, ...titles.flatMap(partsOfTitle)]
    .flatMap(sentencesOf)
    .filter(isQuestion);
  return inBody.length > 0 ? inBody : ownSubject(message).filter(isQuestion);
}

/** Most mail has no cue, and is not parsed. */
export function gistOf(message: Text): Gist {
  const text = `${message.subject}\n${message.body_md}`;
  const [mayBeNotable, mayAsk] = [ANY_CUE.test(text), MAY_ASK.test(text)];
  const outline = outlineOf(mayBeNotable || mayAsk ? message.body_md : '');
  return {
    isNotable: mayBeNotable && [...subjectPoints(message), ...outline.points].some(weightOf),
    hasQuestion: mayAsk && questionsIn(message, outline).length > 0,
  };
}
