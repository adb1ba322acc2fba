/** Plain text, or a choice between sequences. */
type Part = string | Part[][];

/** Braces without a comma, and braces that never close, are plain text. */
function parse(text: string): Part[] {
  const top: Part[] = [];
  const open: Part[][][] = [];
  const current = (): Part[] => open.at(-1)?.at(-1) ?? top;
  for (const token of text.split(/([{,}])/)) {
    if (token === '{') open.push([[]]);
    else if (token === ',' && open.length > 0) open.at(-1)!.push([]);
    else if (token === '}' && open.length > 0) {
      const options = open.pop()!;
      current().push(...(options.length > 1 ? [options] : ['{', ...options[0]!, '}']));
    } else current().push(token);
  }
  for (const options of open)
    top.push(...options.flatMap((option, index) => [index === 0 ? '{' : ',', ...option]));
  return top;
}

function count(parts: Part[]): number {
  const ways = (part: Part): number =>
    typeof part === 'string' ? 1 : part.reduce((sum, option) => sum + count(option), 0);
  return parts.reduce((product, part) => product * ways(part), 1);
}

function expand(parts: Part[]): string[] {
  let texts = [''];
  for (const part of parts) {
    if (typeof part === 'string') texts = texts.map((text) => text + part);
    else {
      const endings = part.flatMap(expand);
      texts = texts.flatMap((text) => endings.map((ending) => text + ending));
    }
  }
  return texts;
}

/** The alternatives that `{a,b}` gives, or nothing if there would be more than `most`. */
export function expandBraces(text: string, most: number): string[] | undefined {
  if (!text.includes('{')) return [text];
  const parts = parse(text);
  return count(parts) > most ? undefined : expand(parts);
}
