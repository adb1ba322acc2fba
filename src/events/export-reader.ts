import { decoderFor } from '../common/decode.js';
import { counted } from '../common/plain-text.js';
import { quote } from '../common/text.js';
import type { EventTypes, StoredEvent } from '../core/events.js';
import { parseJson, requireText } from '../core/json-text.js';
import { Problem } from '../protocol/problem.js';
import { PAGE_BYTES } from '../store/event-log.js';
import {
  badExport,
  isHeader,
  parseEvent,
  parseHeader,
  parseProjectCount,
  type Header,
} from './export-format.js';

/** The largest message, with every character escaped, is under half of this. */
const LONGEST_LINE = 4 * 1024 * 1024;
const EVENTS_PER_PAGE = 1000;

async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decode: ReturnType<typeof decoderFor> | undefined;
  let unfinished = '';
  for await (const chunk of chunks) {
    const [first, ...rest] = requireText((decode ??= decoderFor(chunk))(chunk, true)).split('\n');
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop()!;
    if (unfinished.length > LONGEST_LINE)
      throw badExport(`A line is longer than ${LONGEST_LINE} characters.`);
    yield* lines;
  }
  yield unfinished + (decode ? requireText(decode()) : '');
}

function parseLine(line: string, number: number): unknown {
  try {
    return parseJson(line, `Line ${number}`);
  } catch (error) {
    throw error instanceof Problem ? badExport(`${error.message} The file may be cut off.`) : error;
  }
}

interface Line {
  value: unknown;
  number: number;
  characters: number;
}

async function* parsedLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line, undefined> {
  let number = 0;
  for await (const line of linesOf(chunks)) {
    number++;
    if (line.trim() !== '')
      yield { value: parseLine(line, number), number, characters: line.length };
  }
}

class ExportReader {
  /** Set once it has seen that the file is of several projects. */
  projects?: number;
  private readonly lines: AsyncGenerator<Line, undefined>;
  private line?: Line;

  constructor(
    chunks: AsyncIterable<Buffer>,
    private readonly types: EventTypes,
  ) {
    this.lines = parsedLines(chunks);
  }

  /** Each project's events, a page at a time. One log must be read to its end before the next. */
  async *[Symbol.asyncIterator](): AsyncGenerator<AsyncIterable<StoredEvent[]>> {
    const first = await this.advance();
    if (!first) throw badExport('The body is empty.');
    this.projects = parseProjectCount(first.value);
    if (this.projects !== undefined) await this.advance();
    let count = 0;
    for (; this.line; count++) {
      const { value, number } = this.line;
      yield this.pages(
        parseHeader(value, this.line === first ? 'The first line' : `Line ${number}`),
      );
    }
    requireCount('The header', this.projects ?? 1, count, 'project');
  }

  private async advance(): Promise<Line | undefined> {
    return (this.line = (await this.lines.next()).value);
  }

  private async *pages({ project, events }: Header): AsyncGenerator<StoredEvent[]> {
    let page: StoredEvent[] = [];
    let [count, characters] = [0, 0];
    for (let line; (line = await this.advance()) && !isHeader(line.value);) {
      page.push(parseEvent(line.value, ++count, this.types));
      characters += line.characters;
      if (page.length < EVENTS_PER_PAGE && characters < PAGE_BYTES) continue;
      yield page;
      [page, characters] = [[], 0];
    }
    const header = this.projects === undefined ? 'The header' : `The header of ${quote(project)}`;
    requireCount(header, events, count, 'event');
    yield page;
  }
}

function requireCount(header: string, promised: number, found: number, noun: string): void {
  if (found === promised) return;
  throw badExport(
    `${header} promises ${counted(promised, noun)}, but there are ${found}${found < promised ? ': the file is cut off' : ''}.`,
  );
}

/** The logs of an export. They are checked as they are read, and throw at the first fault. */
export const readExport = (chunks: AsyncIterable<Buffer>, types: EventTypes): ExportReader =>
  new ExportReader(chunks, types);
