// Names the function or section that a line of a file is in, by the look of the lines above it.

const LONGEST_LINE = 200;
const PROSE = /\.(md|mdx|markdown)$/i;

const DEFINITIONS = [
  /\b(?:function\*?|def|class|fn|func|fun|interface|struct|enum|trait|impl|module|sub)\s+(?:\([^)]*\)\s*)?([\p{L}_$][\p{L}\p{N}_$.]*)/u,
  /([\p{L}\p{N}_$]+)\s*(?::[^=]*)?[:=]\s*(?:async\s*)?(?:function\b|\([^)]*\)[^=]*=>|\($|\w+\s*=>)/u,
  /^\s*(?!(?:if|for|while|switch|catch|else|return|await|throw|new|with)\b)(?:[\w<>[\],*&:]+\s+)*([\p{L}_$][\p{L}\p{N}_$:]*)\s*\([^;]*\{\s*$/u,
];
/** Of a block of data, as in JSON or YAML. */
const KEY = /^\s*(?:export\s+)?(?:(?:const|let|var|type)\s+)?["']?([^\s"':={}()]+)["']?\s*[:=]/;
const HEADING = /^#{1,6}\s+(.+)/;
const TABLE = /^\[+([^\]]+)\]+\s*$/;
const NO_CODE = /^\s*($|\/\/|\/?\*|#|[)\]}])/;

const indentOf = (line: string): number => /^\s*/.exec(line)![0].length;

const firstMatch = (lines: string[], patterns: RegExp[]): string | undefined =>
  lines.flatMap((line) => patterns.flatMap((pattern) => pattern.exec(line)?.[1]?.trim() ?? []))[0];

/** The line itself, and then each that it lies within. */
function enclosing(above: string[]): string[] {
  const found: string[] = [];
  for (const line of above.filter((each) => !NO_CODE.test(each)))
    if (found.length === 0 || indentOf(line) < indentOf(found.at(-1)!)) found.push(line);
  return found;
}

export function sectionAt(path: string, text: string, lineNumber: number): string | undefined {
  const above = text
    .split(/\r?\n/, lineNumber)
    .map((line) => line.slice(0, LONGEST_LINE))
    .reverse();
  if (PROSE.test(path)) return firstMatch(above, [HEADING]);
  const around = enclosing(above);
  const table = /\.(toml|ini|cfg)$/i.test(path) ? firstMatch(above, [TABLE]) : undefined;
  return table ?? firstMatch(around, DEFINITIONS) ?? firstMatch(around.slice(1).reverse(), [KEY]);
}
