import { excerpt, inlineCode } from '../common/text.js';
import type { Advice } from '../protocol/advice.js';
import { LIMITS } from '../protocol/limits.js';
import { fieldProblem } from '../protocol/problem.js';
import type { Message } from './mail.answers.js';

const LIST_BYTES = 64 * 1024;

/** What can make a notice true. `notices/premises.queries.ts` says when each holds. */
export type Premise =
  | { kind: 'task_open' | 'task_lost' | 'held'; id: number }
  | { kind: 'not_held' | 'not_queued'; name: string }
  | { kind: 'task_stranded' | 'awaited' | 'ack_owed'; id: number; name: string }
  | { kind: 'collision'; name: string };

/** Mail from the service itself. */
export interface Notice extends Pick<Message, 'subject' | 'body_md' | 'importance'> {
  to: string;
  advice?: Advice[];
  /** It is withdrawn once none of these holds. One without any tells of the past, and stays true. */
  premises?: Premise[];
}

const andMore = (count: number): string => `- and ${count} more`;

/** A Markdown list of as many of the items as fit in `room` bytes, and a count of the rest. */
export function boundedList(items: string[], room = LIST_BYTES): string {
  const lines: string[] = [];
  let left = Math.min(room, LIST_BYTES) - andMore(items.length).length;
  for (const item of items) {
    const line = `- ${item}`;
    left -= Buffer.byteLength(line) + 1;
    if (left < 0) return [...lines, andMore(items.length - lines.length)].join('\n');
    lines.push(line);
  }
  return lines.join('\n');
}

export const pathList = (paths: string[], room?: number): string =>
  boundedList(paths.map(inlineCode), room);

/** Paths or subjects as a subject names them. */
export function inBrief(texts: string[], count = texts.length): string {
  return excerpt(texts[0]!, 120) + (count > 1 ? ` and ${count - 1} more` : '');
}

/** The lines that say where some work is. */
export const whereItIs = ({ branch, commit }: { branch?: string; commit?: string }): string[] => [
  ...(branch ? [`Branch: ${inlineCode(branch)}`] : []),
  ...(commit ? [`Commit: ${inlineCode(commit)}`] : []),
];

/** Gives back a caller's body with what the service has added, if a message can hold both. */
export function requireRoomFor(added: string, body: string): string {
  const excess = Buffer.byteLength(body) - LIMITS.bodyBytes;
  if (excess <= 0) return body;
  throw fieldProblem(
    'too_large',
    'body_md',
    `body_md is ${excess} bytes too long to leave room for ${added}; a message's limit is ${LIMITS.bodyBytes}. Nothing was done.`,
    'Shorten it, or put the text in a file in the repository.',
  );
}
