import { excerpt, inlineCode } from '../core/text.js';
import type { Message } from './mail.answers.js';

const LIST_BYTES = 64 * 1024;

/** Mail from the service itself. */
export type Notice = Pick<Message, 'subject' | 'body_md' | 'importance'> & { to: string };

const andMore = (count: number): string => `- and ${count} more`;

/** A Markdown list of as many of the paths as fit in `room` bytes, and a count of the rest. */
export function pathList(paths: string[], room = LIST_BYTES): string {
  const lines: string[] = [];
  let left = Math.min(room, LIST_BYTES) - andMore(paths.length).length;
  for (const path of paths) {
    const line = `- ${inlineCode(path)}`;
    left -= Buffer.byteLength(line) + 1;
    if (left < 0) return [...lines, andMore(paths.length - lines.length)].join('\n');
    lines.push(line);
  }
  return lines.join('\n');
}

/** Paths as a subject names them. */
export function pathsInBrief(paths: string[]): string {
  return excerpt(paths[0]!, 120) + (paths.length > 1 ? ` and ${paths.length - 1} more` : '');
}
