import { groupBy } from '../common/collections.js';
import { cut, nameKey } from '../common/text.js';
import { COURTESY, PROGRESS } from '../mail/gist/cues.js';
import { sentencesOf, subjectPoints, weightOf } from '../mail/gist/gist.js';
import type { Message } from '../mail/mail.answers.js';
import type { Point } from '../mail/markdown/outline.js';
import { positionsOf } from '../mail/search/tokeniser.js';

const MOST_POINTS = 10;
/** Of decisions, blockers and verdicts, so that one long message does not crowd out the thread. */
const MOST_FROM_A_MESSAGE = 5;
/** Of one message. */
const POINTS_READ = 100;
/** A line that comes this often with only its numbers changed is a repeat. */
const OFTEN = 3;
/** A longer paragraph is shown from its weighty sentence on, as its end may be cut off. */
const SHORT_PARAGRAPH = 120;
/** So many of the newest points are compared with the decisions, by their first characters. */
const [COMPARED_POINTS, COMPARED_CHARACTERS] = [100, 200];

export type OutlinedMessage = Message & { points: Point[] };

interface KeyPoint {
  text: string;
  message_id: number;
}

interface Found extends KeyPoint {
  sender_name: string;
  kind: 'weighty' | 'plain' | 'progress';
  /** What made it weighty. */
  cue?: RegExp;
}

/** Its clauses are all courtesies or names, as in "Got it, thanks, api!". */
function isCourtesy(sentence: string, names: Set<string>): boolean {
  if (sentence.length > 120) return false;
  const clauses = sentence.split(/[^\p{L}\p{N}'’ _-]+| - /u).map((clause) => clause.trim());
  const said = clauses.filter(
    (clause) => /[\p{L}\p{N}]/u.test(clause) && !names.has(nameKey(clause)),
  );
  return said.every((clause) => COURTESY.test(clause));
}

function pointsOf(message: OutlinedMessage): Found[] {
  const { id: message_id, sender_name, importance, to } = message;
  const names = new Set([sender_name, ...to].map(nameKey));
  const found = message.points.slice(0, POINTS_READ).flatMap((point): Found[] => {
    const sentences = sentencesOf(point.text);
    const isSaying = (sentence: string): boolean => !isCourtesy(sentence, names);
    const first = sentences.findIndex(isSaying);
    if (first < 0) return [];
    const weight = weightOf(point);
    const from = point.text.length > SHORT_PARAGRAPH ? Math.max(first, weight?.from ?? 0) : first;
    const text = sentences
      .slice(from, Math.max(from, sentences.findLastIndex(isSaying)) + 1)
      .join('')
      .trim();
    const lesser = importance === 'low' || PROGRESS.test(text) ? 'progress' : 'plain';
    return [{ text, message_id, sender_name, kind: weight ? 'weighty' : lesser, cue: weight?.cue }];
  });
  if (found.some(({ cue }) => cue)) return found;
  const inSubject = subjectPoints(message).flatMap((point): Found[] => {
    const cue = weightOf(point)?.cue;
    return cue ? [{ text: point.text, message_id, sender_name, kind: 'weighty', cue }] : [];
  });
  return [...inSubject, ...found];
}

const wordsOf = ({ text }: Found): string =>
  nameKey(text)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
const shapeOf = (point: Found): string => wordsOf(point).replace(/[\da-f]{6,40}|\d+/g, '0');

/** Of the points that say the same, the first stays. So does one line of progress for each agent. */
function withoutRepeats(points: Found[]): Found[] {
  const shapes = groupBy(points, shapeOf);
  const likenessOf = (point: Found): string => {
    if (point.kind === 'progress') return `by ${point.sender_name}`;
    // "Blocked on task 3" is no repeat of "Blocked on task 7".
    if (point.cue && !PROGRESS.test(point.text)) return `says ${wordsOf(point)}`;
    const shape = shapeOf(point);
    const alike = shapes.get(shape)!;
    // The lines of one list are no repeats.
    const isRoutine = alike.length >= OFTEN && alike[0]!.message_id !== alike.at(-1)!.message_id;
    return isRoutine ? `like ${shape}` : `says ${wordsOf(point)}`;
  };
  return [...groupBy(points, likenessOf).values()].map(([first]) => first!);
}

/** One of each sort in turn, so that many blockers do not crowd out a decision. */
function sortsInTurn(weighty: Found[]): Found[] {
  const byMessage = [...groupBy(weighty, ({ message_id }) => message_id).values()];
  const newestFirst = new Set([
    ...byMessage.flatMap((own) => own.slice(0, MOST_FROM_A_MESSAGE)),
    ...weighty,
  ]);
  return [...groupBy([...newestFirst], ({ cue }) => cue).values()]
    .flatMap((sort) => sort.map((point, turn) => ({ point, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ point }) => point);
}

/** Stems of four letters or more, and pairs of Chinese characters. */
const termsOf = ({ text }: Found): string[] =>
  positionsOf(cut(text, COMPARED_CHARACTERS))
    .map((lexemes) => lexemes.at(-1)!)
    .filter((term) => Buffer.byteLength(term) >= 4);

/** Prose that shares most words with a weighty point goes first: it may overturn that with no cue. */
function nearestFirst(plain: Found[], weighty: Found[]): Found[] {
  const topics = new Set(weighty.flatMap(termsOf));
  return plain
    .slice(0, COMPARED_POINTS)
    .map((point) => ({ point, shared: new Set(termsOf(point).filter((term) => topics.has(term))) }))
    .sort((a, b) => b.shared.size - a.shared.size)
    .map(({ point }) => point);
}

/**
 * Decisions, blockers and verdicts come first, the newest first. What room is left goes to the
 * thread's opening, its other prose and last to progress, which are shown as they were written.
 */
export function keyPointsOf(oldestFirst: OutlinedMessage[]): {
  points: KeyPoint[];
  hasMore: boolean;
} {
  const all = withoutRepeats(oldestFirst.toReversed().flatMap(pointsOf));
  const ofKind = (wanted: Found['kind']): Found[] => all.filter(({ kind }) => kind === wanted);
  const foremost = sortsInTurn(ofKind('weighty')).slice(0, MOST_POINTS);
  const opening = ofKind('plain').find(({ message_id }) => message_id === oldestFirst[0]!.id);
  const inTurn = new Set([
    ...foremost,
    ...(opening ? [opening] : []),
    ...nearestFirst(ofKind('plain'), foremost),
    ...ofKind('progress'),
  ]);
  const chosen = new Set([...inTurn].slice(0, MOST_POINTS));
  const [weighty, rest] = [true, false].map((isFirst) =>
    all.filter((point) => chosen.has(point) && (point.kind === 'weighty') === isFirst),
  );
  rest!.sort((a, b) => a.message_id - b.message_id);
  return {
    points: [...weighty!, ...rest!].map(({ text, message_id }) => ({ text, message_id })),
    hasMore: all.length > chosen.size,
  };
}
