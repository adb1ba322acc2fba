import type { Part, Setup } from '../clients/part.js';
import { lineBreakOf } from './text-file.js';

const END = '# end of agent-mail';

interface Marking {
  /** The comment that begins them. */
  begin: string;
  /** What a new file starts with. */
  blank: string;
  linesFor: (setup: Setup) => string[];
}

/** Lines between two comments. They go first, after any #! line, because a script may end in `exit` or `exec`. */
export function markedLines(
  title: Part['title'],
  file: string,
  { begin, blank, linesFor }: Marking,
): Part {
  const marked = new RegExp(`${begin}\\r?\\n([^]*?)${END}\\r?\\n`);
  return {
    title,
    file,
    add:
      (_path, setup) =>
      (text = blank) => {
        const lines = [begin, ...linesFor(setup), END, ''].join(lineBreakOf(text));
        if (marked.test(text)) return text.replace(marked, () => lines);
        return text.replace(/^(#![^\n]*\n)?/, (shebang) => shebang + lines);
      },
    remove: () => (text) => {
      const rest = text?.replace(marked, '');
      return rest !== text && rest === blank ? undefined : rest;
    },
    isIn: (_path, text) => marked.test(text ?? ''),
    commandIn: (_path, text) => marked.exec(text)?.[1],
  };
}
