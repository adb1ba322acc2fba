import { readFileSync } from 'node:fs';
import { lineBreakOf } from './text-file.js';
import type { Part } from './part.js';

/** The skill's last line. Without it the file is the user's. */
const MARK = '<!-- Written by `agent-mail init`.';

export function skill(folder: string): Part {
  return {
    title: 'skill',
    file: `${folder}/agent-mail/SKILL.md`,
    add: () => (text) => {
      if (text !== undefined && !text.includes(MARK)) return text;
      const current = readFileSync(new URL('SKILL.md', import.meta.url), 'utf8');
      return current.replace(/\r?\n/g, lineBreakOf(text ?? ''));
    },
    remove: () => (text) => (text?.includes(MARK) ? undefined : text),
    isIn: (_path, text) => text !== undefined,
  };
}
