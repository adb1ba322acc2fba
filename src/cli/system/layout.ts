import stringWidth from 'string-width';
import { oneLine } from '../../common/plain-text.js';

type Columns<Row> = Record<string, (row: Row) => string | number | null | undefined>;

/** Aligned columns under their headings. Only the last may be long: it is not padded. */
export function table<Row>(rows: Row[], columns: Columns<Row>, whenEmpty: string): string {
  if (rows.length === 0) return whenEmpty;
  const headings = Object.keys(columns).map((name) => name.toUpperCase());
  const cells = rows.map((row) =>
    Object.values(columns).map((valueOf) => oneLine(String(valueOf(row) ?? '-'))),
  );
  const lines = [headings, ...cells];
  const widths = headings.map((_, at) => Math.max(...lines.map((line) => stringWidth(line[at]!))));
  const pad = (cell: string, at: number): string =>
    cell + ' '.repeat(widths[at]! - stringWidth(cell));
  return lines.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}

export const paragraphs = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n');

export const section = (title: string, lines: string[]): string =>
  lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n') : '';
