import type { FileChange, Hunk } from '../../changes/changes.answers.js';
import { groupBy } from '../../common/collections.js';

/** Makes text unreadable, but the same text gives the same in all checkouts of a project. */
export type Hasher = (text: string) => string;

const ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** A path as git prints it in a patch, which is quoted as in C if it is unusual. */
function pathOf(printed: string): string {
  const unescape = (_: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code);
  const bytes = printed.startsWith('"')
    ? printed.slice(1, -1).replace(/\\([0-7]{3}|.)/g, unescape)
    : printed;
  return Buffer.from(bytes, 'latin1').toString();
}

/** The runs of changed lines under one `@@`. */
function hunksOf(text: string, hash: Hasher): Hunk[] {
  const [header, from, removed, to, added] = /^-(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? [^\n]*/.exec(
    text,
  )!;
  // Git numbers an empty range by the line before it.
  const before = (line: string, count?: string): number => Number(line) - (count === '0' ? 0 : 1);
  let [start, new_start] = [before(from!, removed), before(to!, added)];
  const [hunks, lines] = [[] as Hunk[], text.slice(header.length + 1).split('\n')];
  for (let at = 0; at < lines.length; at++) {
    const [first, counts] = [at, { '-': 0, '+': 0, '\\': 0 }];
    for (; lines[at] && lines[at]![0]! in counts; at++) counts[lines[at]![0] as '-']++;
    const { '-': removed, '+': added } = counts;
    if (removed + added > 0)
      hunks.push({
        start,
        removed,
        new_start,
        added,
        hash: hash(`\n${lines.slice(first, at).join('\n')}`),
      });
    // The line that ends a run is the same on both sides.
    [start, new_start] = [start + removed + 1, new_start + added + 1];
  }
  return hunks;
}

function fileOf(section: string, hash: Hasher): FileChange | undefined {
  const [header, ...hunks] = section.split('\n@@ ');
  const [names, ...lines] = header!.split('\n');
  const after = (words: string): string | undefined =>
    lines.find((line) => line.startsWith(words))?.slice(words.length);
  const [from, to] = [after('rename from '), after('rename to ')];
  const path = pathOf(from ?? names!.slice(0, names!.length >> 1));
  const renamed_to = to && pathOf(to);
  const blobs = after('index ')
    ?.split(/\.\.| /, 2)
    .map(hash);
  // Without blobs only its name or its mode has changed, and modes never conflict.
  if (!blobs)
    return renamed_to
      ? { path, kind: 'edited', renamed_to, result: hash(renamed_to), hunks: [] }
      : undefined;
  const [base, result] = blobs;
  if (after('new file')) return { path, kind: 'added', result };
  if (after('deleted file')) return { path, kind: 'deleted', base, result };
  if (hunks.length === 0) return { path, kind: 'binary', base, renamed_to, result };
  const ranges = hunks.flatMap((hunk) => hunksOf(hunk, hash));
  return { path, kind: 'edited', base, renamed_to, result, hunks: ranges };
}

/** A file that became a link, or the reverse, is listed as deleted and as added. */
export function onceEach(files: FileChange[]): FileChange[] {
  return [...groupBy(files, ({ path }) => path).values()].map(([first, second]) =>
    second
      ? { path: first!.path, kind: 'binary', base: first!.base, result: second.result }
      : first!,
  );
}

/** The changes in a patch with no prefixes, read as Latin-1. No line of it is kept. */
export function readPatch(patch: string, hash: Hasher): FileChange[] {
  const sections = `\n${patch}`.split('\ndiff --git ').slice(1);
  return onceEach(sections.flatMap((section) => fileOf(section, hash) ?? []));
}

/** The changes in what `--raw -z` prints. It gives no lines, and so needs no file's text. */
export function readListing(words: string[], hash: Hasher): FileChange[] {
  const changes: FileChange[] = [];
  for (let at = 0; at < words.length; at++) {
    const [, , from, to, status] = words[at]!.split(' ') as [
      string,
      string,
      string,
      string,
      string,
    ];
    const path = words[++at]!;
    const renamed_to = status.startsWith('R') ? words[++at] : undefined;
    // Git has not read a file of the checkout that may have changed.
    const [base, result] = [hash(from), /^0+$/.test(to) && status !== 'D' ? undefined : hash(to)];
    if (status === 'A' && result) changes.push({ path, kind: 'added', result });
    else if (status === 'D') changes.push({ path, kind: 'deleted', base, result });
    else if (from !== to || !result) changes.push({ path, kind: 'unknown', renamed_to, result });
    else if (renamed_to)
      changes.push({ path, kind: 'edited', renamed_to, result: hash(renamed_to), hunks: [] });
  }
  return changes;
}
