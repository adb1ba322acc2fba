import { createReadStream, createWriteStream, renameSync, rmSync, statSync } from 'node:fs';
import { Readable, Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { AnswerOf } from '../../api/contract.js';
import { counted, escapeControls } from '../../common/plain-text.js';
import { headerOfSeveral } from '../../protocol/export-header.js';
import { inProject } from '../service-client/call.js';
import { findEndpoint, type Endpoint } from '../service-client/endpoint.js';
import { readHealth } from '../service-client/health.js';
import { open, send, unreachable, wasSilent } from '../service-client/http.js';
import { operationNamed } from '../service-client/known-operations.js';
import { patientCalls, withRetries } from '../service-client/patient-call.js';
import type { Input } from '../service-client/routes.js';
import type { SharedFlags } from '../system/environment.js';
import { Refusal, wrongUsage } from '../system/failure.js';
import { print, printJson, stdout } from '../system/terminal.js';
import { contextFor, withExamples } from './context.js';
import { withProgress } from './views/progress.js';

const NEWLINE = 0x0a;
const EXPORT = operationNamed('export_project');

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
  const earlier = statSync(file, { throwIfNoEntry: false });
  if (earlier?.isFile() === false) return pipeline(download, counter, createWriteStream(file));
  const draft = `${file}.${process.pid}.partial`;
  try {
    await pipeline(download, counter, createWriteStream(draft, { mode: earlier?.mode ?? 0o600 }));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

type Export = { download: Readable; projects?: number };

const openExport = (endpoint: Endpoint, names: Input): Promise<Readable> =>
  withRetries(() => open(endpoint, EXPORT, names));

async function exportOfOne(flags: SharedFlags): Promise<Export> {
  const { endpoint, project } = await contextFor(EXPORT, flags);
  return {
    download: await inProject(project!, EXPORT.name, (names) => openExport(endpoint, names)),
  };
}

/** It is put together here, so that it also works with a service that is yet to be upgraded. */
async function exportOfAll(flags: SharedFlags): Promise<Export> {
  if (flags.project !== undefined) throw wrongUsage('--all takes no --project.');
  const endpoint = findEndpoint(flags.url);
  const { projects } = await patientCalls({ endpoint })('list_projects', {});
  async function* parts(): AsyncGenerator<Buffer> {
    yield Buffer.from(headerOfSeveral(projects.length));
    for (const { name } of projects) yield* await openExport(endpoint, { project_path: name });
  }
  return { download: Readable.from(parts()), projects: projects.length };
}

const sizeOf = ({ events, projects }: AnswerOf<'import_project'>): string =>
  counted(events, 'event') + (projects === undefined ? '' : ` of ${counted(projects, 'project')}`);

async function exportTo(file: string, flags: SharedFlags & { all?: boolean }): Promise<void> {
  const { download, projects } = await (flags.all ? exportOfAll : exportOfOne)(flags);
  const counter = new EventCounter();
  const copying =
    file === '-'
      ? pipeline(download, counter.setEncoding('utf8'), withControlsEscaped, stdout(), {
          end: false,
        })
      : saveAs(file, download, counter);
  await withProgress(() => `Exported ${counted(counter.events, 'event')}`, copying).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'ECONNRESET' ? unreachable(findEndpoint(flags.url), error) : error;
    },
  );
  if (file === '-') return;
  const size = { events: counter.events - (projects ?? 0), projects };
  if (flags.json) printJson(size);
  else print(`Exported ${sizeOf(size)} to ${file}.`);
}

/** An upload cannot bring back a service that has stopped. One that refuses or is slow is running. */
const awaitService = (endpoint: Endpoint): Promise<unknown> =>
  withRetries(() =>
    readHealth(endpoint).catch((error: unknown) => {
      if (!(error instanceof Refusal || wasSilent(error))) throw error;
    }),
  );

async function importProject(file: string, flags: SharedFlags): Promise<void> {
  if (file !== '-' && statSync(file, { throwIfNoEntry: false })?.isDirectory() !== false)
    throw wrongUsage(`No file is named ${file}.`);
  const operation = operationNamed('import_project');
  const { endpoint } = await contextFor(operation, flags);
  await awaitService(endpoint);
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
  else print(`Imported ${sizeOf(answer)}.`);
}

export function addBackupCommands(program: Command): void {
  withExamples(
    program.command('export'),
    'agent-mail export shop.jsonl',
    'agent-mail export --all backup.jsonl',
  )
    .description("save the project's whole log")
    .argument('[file]', 'where to save it; - is stdout', '-')
    .option('--all', 'save every project, in one file')
    .action((file: string, _flags, command: Command) => exportTo(file, command.optsWithGlobals()));
  withExamples(program.command('import'), 'agent-mail import shop.jsonl')
    .description('create the projects of an export, all or none')
    .argument('<file>', 'an export; - is stdin')
    .action((file: string) => importProject(file, program.opts()));
}
