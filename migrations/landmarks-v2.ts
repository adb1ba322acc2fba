// The landmarks of a stored path, as format version 2 has them. This is part of a released migration,
// so it shares no code with `src/files/patterns`, which may change. Never edit it.

const ESCAPE = '\0';
const DEEP = '**';
const ROUTE_BRACKETS = /^\[+[^[\]]+\]+(?=$|\.)/;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}.|\[(?:[!^]|(?![!^]))[^${ESCAPE}][^\]${ESCAPE}]*\]|(\[[^\]${ESCAPE}]*)|.`,
  'gsu',
);
const FILES_WITHOUT_EXTENSION =
  /^(?:(?:make|docker|container|jenkins|just|proc|gem|rake|pip)file|license|notice|readme|codeowners|\.(?:env|editorconfig|gitattributes|gitmodules|.*ignore|.*rc))$/is;

const withSlashes = (path: string): string =>
  path
    .replace(/(?<!\\\[)(?:\\\[)+[^\\/]*(?:\\\])+/g, (pair) => pair.replaceAll('\\', ESCAPE))
    .replace(/(?<!\\\()(?:\\\()+[^\\/]*(?:\\\))+/g, (pair) => pair.replaceAll('\\', ''))
    .replaceAll('\\', '/');

/** Braces without a comma, and braces that never close, are plain text. */
function expandBraces(text: string): string[] {
  const open: number[][] = [];
  for (const { 0: mark, index } of text.matchAll(/[{,}]/g)) {
    if (mark === '{') open.push([index]);
    else open.at(-1)?.push(index);
    const cuts = (mark === '}' && open.pop()) || [];
    if (cuts.length < 3) continue;
    const options = cuts.slice(1).map((end, at) => text.slice(cuts[at]! + 1, end));
    const texts = options.map((option) => text.slice(0, cuts[0]) + option + text.slice(index + 1));
    return [...new Set(texts.flatMap(expandBraces))];
  }
  return [text];
}

const fold = (text: string): string =>
  text.replace(/./gsu, (character) =>
    [character.toUpperCase().toLowerCase(), character.toLowerCase(), character].find(
      (each) => [...each].length === 1,
    )!,
  );

/** The folded name, unless it has a wildcard. */
function plainName(name: string): string | undefined {
  const bare = name.replaceAll(ESCAPE, '');
  if (ROUTE_BRACKETS.test(bare) && !/[*?]|^[^\]]*\].*\[/s.test(bare)) return fold(bare);
  const isWild = [...name.replace(ROUTE_BRACKETS, '').matchAll(TOKEN)].some(([token, unclosed]) =>
    unclosed ? /[*?]/.test(unclosed) : /^[*?]|^\[./s.test(token),
  );
  return isWild ? undefined : fold(bare);
}

function looksLikeFile(name: string): boolean {
  const outsideBrackets = name.replace(/\[[^\]]*(\]?)/g, (text, closed) => (closed ? '[]' : text));
  const dot = outsideBrackets.lastIndexOf('.');
  const isExtension = !/^(?:\p{Lu}\p{Ll}[\p{L}\p{N}]*)?$/u.test(outsideBrackets.slice(dot + 1));
  return (dot > 0 && isExtension) || FILES_WITHOUT_EXTENSION.test(name);
}

function landmarksOfOne(path: string): string {
  const written = path.split('/');
  const names: string[] = [];
  for (const name of written) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  const plain = names.map((name) => (name === DEEP ? undefined : plainName(name)));
  const file = plain.findIndex((name) => name !== undefined && looksLikeFile(name));
  const deepest = file < 0 ? plain.findLastIndex((name) => name !== undefined) : file;
  const upToDeepest = plain.slice(0, deepest + 1);
  if (!upToDeepest.includes(undefined)) return '';
  const landmarks = upToDeepest
    .filter((name) => name !== undefined)
    .slice(-3)
    .map((name) => [...name.split('\u{10ffff}', 1)[0]!].slice(0, 60).join(''));
  const isLast = deepest === names.length - 1 && !/^\.{0,2}$/.test(written.at(-1)!);
  const last = isLast || file >= 0 ? `/${landmarks.pop()}` : '';
  return landmarks.map((name) => `${name}/`).join('') + last;
}

export function landmarksV2(stored: string): string {
  const path = stored.normalize('NFC');
  if (/^resource[:：]/i.test(path)) return '';
  const [first, ...others] = new Set(expandBraces(withSlashes(path)).map(landmarksOfOne));
  return others.length === 0 ? first! : '';
}
