import { excerpt, inlineCode } from '../core/text.js';
import type { Message } from './mail.answers.js';

const LIST_BYTES = 64 * 1024;

/** Mail from the service itself. */
export type Notice = Pick<Message, 'subject' | 'body_md' | 'importance'> & { to: string };

/** A Markdown list of paths, short enough to leave a message within its limit. */
export function pathList(paths: string[]): string {
  const lines: string[] = [];
  let bytes = 0;
  for (const path of paths) {
    bytes += Buffer.byteLength(path);
    if (bytes > LIST_BYTES)
      return [...lines, `- and ${paths.length - lines.length} more`].join('\n');
    lines.push(`- ${inlineCode(path)}`);
  }
  return lines.join('\n');
}

/** Paths as a subject names them. */
export function pathsInBrief(paths: string[]): string {
  return excerpt(paths[0]!, 120) + (paths.length > 1 ? ` and ${paths.length - 1} more` : '');
}
