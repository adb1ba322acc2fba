import type { Message } from '../mail.answers.js';
import { outlineOf, type Point } from '../markdown/outline.js';
import { ALL_CLEAR, MAY_ASK, QUESTION, WEIGHTY } from './cues.js';

type Text = Pick<Message, 'subject' | 'body_md'>;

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

export const isWeighty = (sentence: string): boolean =>
  WEIGHTY.test(ownWords(sentence).replace(ALL_CLEAR, '')) && !isQuestion(sentence);

const isNone = (text: string): boolean => /^(?:none|n\/a|nothing|暂?无|没有)[.。]?$/i.test(text);

/** Under a heading such as "Decisions", a point needs no cue of its own. */
export const isUnderWeightyHeading = ({ text, heading }: Point): boolean =>
  heading.length < 60 && isWeighty(heading) && !isNone(text);

/** A reply's subject is another message's words. */
export const ownSubject = ({ subject }: Text): string[] =>
  /^\s*re:/i.test(subject) ? [] : [subject];

export function questionsIn(message: Text, points: Point[]): string[] {
  const inBody = points.flatMap(({ text }) => sentencesOf(text)).filter(isQuestion);
  return inBody.length > 0 ? inBody : ownSubject(message).filter(isQuestion);
}

/** Most mail has no cue, and is not parsed. */
export function gistOf(message: Text): Gist {
  const text = `${message.subject}\n${message.body_md}`;
  const [mayBeNotable, mayAsk] = [WEIGHTY.test(text), MAY_ASK.test(text)];
  const { points } = outlineOf(mayBeNotable || mayAsk ? message.body_md : '');
  const isNotable = (point: Point): boolean =>
    isUnderWeightyHeading(point) || sentencesOf(point.text).some(isWeighty);
  return {
    isNotable: mayBeNotable && (ownSubject(message).some(isWeighty) || points.some(isNotable)),
    hasQuestion: mayAsk && questionsIn(message, points).length > 0,
  };
}
