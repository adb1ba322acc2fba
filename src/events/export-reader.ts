import { decoderFor } from '../core/decode.js';
import type { EventTypes, StoredEvent } from '../core/events.js';
import { parseJson, requireText } from '../core/json-text.js';
import { Problem } from '../core/problem.js';
import { PAGE_BYTES } from '../store/event-log.js';
import { badExport, parseEvent, parseHeader, type Header } from './export-format.js';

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

/** The checked events of an export, a page at a time. It throws at the first fault. */
export async function* readExport(
  chunks: AsyncIterable<Buffer>,
  types: EventTypes,
): AsyncGenerator<StoredEvent[]> {
  let header: Header | undefined;
  let page: StoredEvent[] = [];
  let [lineNumber, count, characters] = [0, 0, 0];
  for await (const line of linesOf(chunks)) {
    lineNumber++;
    if (line.trim() === '') continue;
    if (header) page.push(parseEvent(parseLine(line, lineNumber), ++count, types));
    else header = parseHeader(parseLine(line, lineNumber));
    characters += line.length;
    if (page.length < EVENTS_PER_PAGE && characters < PAGE_BYTES) continue;
    yield page;
    [page, characters] = [[], 0];
  }
  if (!header) throw badExport('The body is empty.');
  if (count !== header.events)
    throw badExport(
      `The header promises ${header.events} events, but there are ${count}${count < header.events ? ': the file is cut off' : ''}.`,
    );
  yield page;
}
