import { createReadStream, createWriteStream, renameSync, rmSync, statSync } from 'node:fs';
import { Transform, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { AnswerOf } from '../../api/contract.js';
import { counted, escapeControls } from '../../core/plain-text.js';
import { wrongUsage } from '../failure.js';
import { withProgress } from '../output/progress.js';
import { print, printJson, stdout } from '../output/text.js';
import { open, send, unreachable } from '../service/http.js';
import { operationNamed } from '../service/known-operations.js';
import { inProject } from '../workspace/project.js';
import { contextFor, withExamples, type SharedFlags } from './context.js';

const NEWLINE = 0x0a;

/** Passes an export through, counting its events: the lines after the header. */
class EventCounter extends Transform {
  private lines = 0;

  get events(): number {
    return Math.max(0, this.lines - 1);
  }

  override _transform(chunk: Buffer, _encoding: string, done: (e: null, c: Buffer) => void): void {
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1))
      this.lines++;
    done(null, chunk);
  }
}

async function* withControlsEscaped(text: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const chunk of text) yield escapeControls(chunk);
}

/** An earlier backup of that name survives a download that breaks off. */
async function saveAs(file: string, download: Readable, counter: EventCounter): Promise<void> {
  const isDevice = statSync(file, { throwIfNoEntry: false })?.isFile() === false;
  if (isDevice) return pipeline(download, counter, createWriteStream(file));
  const draft = `${file}.${process.pid}.partial`;
  try {
    await pipeline(download, counter, createWriteStream(draft));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

async function exportProject(file: string, flags: SharedFlags): Promise<void> {
  const operation = operationNamed('export_project');
  const { endpoint, project } = await contextFor(operation, flags);
  const download = await inProject(project!, operation.name, (names) =>
    open(endpoint, operation, names),
  );
  const counter = new EventCounter();
  const copying =
    file === '-'
      ? pipeline(download, counter.setEncoding('utf8'), withControlsEscaped, stdout(), {
          end: false,
        })
      : saveAs(file, download, counter);
  await withProgress(() => `Exported ${counted(counter.events, 'event')}`, copying).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'ECONNRESET' ? unreachable(endpoint, error) : error;
    },
  );
  if (file === '-') return;
  if (flags.json) printJson({ events: counter.events });
  else print(`Exported ${counted(counter.events, 'event')} to ${file}.`);
}

async function importProject(file: string, flags: SharedFlags): Promise<void> {
  if (file !== '-' && statSync(file, { throwIfNoEntry: false })?.isDirectory() !== false)
    throw wrongUsage(`No file is named ${file}.`);
  const operation = operationNamed('import_project');
  const { endpoint } = await contextFor(operation, flags);
  const upload = new EventCounter();
  const source: Readable = file === '-' ? process.stdin : createReadStream(file);
  source.on('error', (error) => upload.destroy(error)).pipe(upload);
  const status = (): string =>
    `${upload.readableEnded ? 'Replaying' : 'Sent'} ${counted(upload.events, 'event')}`;
  const answer = await withProgress(
    status,
    send<AnswerOf<'import_project'>>(endpoint, operation, {}, { upload }),
  ).finally(() => source.destroy());
  if (flags.json) printJson(answer);
  else print(`Imported ${counted(answer.events, 'event')}.`);
}

export function addBackupCommands(program: Command): void {
  withExamples(program.command('export'), 'agent-mail export shop.jsonl')
    .description("save the project's whole log")
    .argument('[file]', 'where to save it; - is stdout', '-')
    .action((file: string) => exportProject(file, program.opts()));
  withExamples(program.command('import'), 'agent-mail import shop.jsonl')
    .description('create a project from an export')
    .argument('<file>', 'an export; - is stdin')
    .action((file: string) => importProject(file, program.opts()));
}
