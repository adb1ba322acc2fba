// Markdown's blocks, read in one pass over the lines. markdown-it looks ahead from every quotation,
// link definition and table, so that a small hostile text costs it seconds or gigabytes.

/** Quotations and list items nested deeper than this are read as text. */
const DEEPEST = 20;

const ITEM_MARKER = /^(?:[-+*]|(\d{1,9})[.)])(?= |$)/;
const FENCE = /^(?:(`{3,})[^`]*$|(~{3,}))/;
const HEADING = /^#{1,6}(?: |$)/;
const UNDERLINE = /^(?:=+|-+) *$/;
const RULE = /^(?:- *- *-[- ]*|\* *\* *\*[* ]*|_ *_ *_[_ ]*)$/;
const COLUMN_RULE = /^ *:?-+:? *$/;
const LINK_DEFINITION = /^\[ *[^[\] ][^[\]]*\]: *(?:<[^<>]*>|[^ <]\S*)(?: +["'(].*["')])? *$/s;

/** Text that is neither code nor quoted. What is not a paragraph is a heading or a table's row. */
export interface Block {
  lines: string[];
  isParagraph: boolean;
}

/** A quotation, or a list item whose content begins this many columns in. */
type Container = 'quote' | { width: number; isEmpty: boolean };

function indentOf(text: string): number {
  let indent = 0;
  while (indent < text.length && text[indent] === ' ') indent++;
  return indent;
}

function withoutTabs(line: string): string {
  let added = 0;
  return line.replace(/\t/g, (_tab, index: number) => {
    const width = 4 - ((index + added) % 4);
    added += width - 1;
    return ' '.repeat(width);
  });
}

const cellsOf = (row: string): string[] =>
  row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/);

function beginsTable(header: string, text: string): boolean {
  if (!/^[-|:][-|: ]+$/.test(text) || text.startsWith('- ') || !header.includes('|')) return false;
  const rules = cellsOf(text);
  return rules.length === cellsOf(header).length && rules.every((rule) => COLUMN_RULE.test(rule));
}

class BlockReader {
  readonly blocks: Block[] = [];
  private readonly containers: Container[] = [];
  /** What the last line left open: a paragraph, a table, or code behind this fence. */
  private open?: Block | 'table' | { fence: string };
  /** What is left of the line, and the spaces before it. */
  private text = '';
  private indent = 0;
  private isAfterBlankLine = false;

  read(line: string): void {
    if (line === '' && this.isAfterBlankLine) return;
    this.isAfterBlankLine = line === '';
    this.moveTo(line.includes('\t') ? withoutTabs(line) : line);
    let depth = 0;
    while (depth < this.containers.length && this.continues(this.containers[depth]!)) depth++;
    if (depth === this.containers.length && this.extendsOpenBlock()) return;

    const interrupts = depth === this.containers.length && this.paragraph !== undefined;
    for (let added = 0; depth < DEEPEST; added++, depth++) {
      const container = this.takeMarker(interrupts && added === 0);
      if (!container) break;
      this.closeFrom(depth);
      this.containers.push(container);
    }
    this.readText(depth);
  }

  private get paragraph(): Block | undefined {
    return typeof this.open === 'object' && 'lines' in this.open ? this.open : undefined;
  }

  private moveTo(rest: string): void {
    this.indent = indentOf(rest);
    this.text = rest.slice(this.indent);
  }

  private takeQuoteMarker(): boolean {
    if (this.indent > 3 || !this.text.startsWith('>')) return false;
    this.moveTo(this.text.slice(this.text[1] === ' ' ? 2 : 1));
    return true;
  }

  private continues(container: Container): boolean {
    if (container === 'quote') return this.takeQuoteMarker();
    if (this.text === '') return !container.isEmpty;
    if (this.indent < container.width) return false;
    this.indent -= container.width;
    container.isEmpty = false;
    return true;
  }

  /** Takes a line of fenced code, or one that makes the lines above it a heading or a table. */
  private extendsOpenBlock(): boolean {
    const { open, paragraph, text, indent } = this;
    if (typeof open === 'object' && 'fence' in open) {
      if (indent < 4 && text.startsWith(open.fence) && /^(?:`+|~+) *$/.test(text))
        this.open = undefined;
      return true;
    }
    if (!paragraph || indent > 3) return false;
    if (beginsTable(paragraph.lines.at(-1)!, text)) {
      this.add(paragraph.lines.pop()!);
      this.open = 'table';
    } else if (UNDERLINE.test(text)) {
      paragraph.isParagraph = false;
      this.open = undefined;
    } else return false;
    return true;
  }

  private takeMarker(interruptsParagraph: boolean): Container | undefined {
    if (this.takeQuoteMarker()) return 'quote';
    const { text, indent } = this;
    const [marker, number = '1'] = ITEM_MARKER.exec(text) ?? [];
    if (!marker || indent > 3 || RULE.test(text)) return undefined;
    const gap = indentOf(text.slice(marker.length));
    const isEmpty = marker.length + gap === text.length;
    if (interruptsParagraph && (isEmpty || Number(number) !== 1)) return undefined;
    const taken = marker.length + (isEmpty || gap > 4 ? 1 : gap);
    this.moveTo(text.slice(taken));
    return { width: indent + taken, isEmpty };
  }

  private readText(depth: number): void {
    const { text, paragraph } = this;
    const isIndented = this.indent > 3;
    const [, backticks, fence = backticks] = (!isIndented && FENCE.exec(text)) || [];
    const isPlain =
      text !== '' && (isIndented || !(fence || HEADING.test(text) || RULE.test(text)));
    // A paragraph goes on even where its containers' markers are left out.
    if (isPlain && paragraph) return void paragraph.lines.push(text);
    if (isPlain && !isIndented && this.open === 'table' && depth === this.containers.length)
      return void this.add(text);

    this.closeFrom(depth);
    if (isIndented) return;
    if (fence) this.open = { fence };
    else if (HEADING.test(text)) this.add(text);
    else if (isPlain && !LINK_DEFINITION.test(text)) this.open = this.add(text, true);
  }

  private closeFrom(depth: number): void {
    while (this.containers.length > depth) this.containers.pop();
    this.open = undefined;
  }

  private add(line: string, isParagraph = false): Block {
    const block = { lines: [line], isParagraph };
    if (!this.containers.includes('quote')) this.blocks.push(block);
    return block;
  }
}

export function blocksOf(markdown: string): Block[] {
  const reader = new BlockReader();
  for (const line of markdown.split(/\r\n?|\n/)) reader.read(line);
  return reader.blocks;
}
