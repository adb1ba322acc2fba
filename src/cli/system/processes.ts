import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename } from 'node:path';
import { variable } from './environment.js';

/** One process, told apart from a later one with its id. */
export interface ProcessMark {
  pid: number;
  startedAt: string;
  /** Where the id means that process: a sandbox or a container has ids of its own. */
  space: string;
}

export interface ClientProcess extends ProcessMark {
  /** Set if it is the coding client beyond doubt, and not merely what started the hook. */
  isCertain?: boolean;
  isHeadless?: boolean;
}

/** How to know a coding client's process. */
export interface ProcessSigns {
  /** Its program's name, or its script's. */
  name: RegExp;
  /** Holds its id, in its hooks. */
  variable?: string;
  /** Among its arguments, when nobody sits at a prompt. */
  headlessWords?: string[];
}

interface Running {
  pid: number;
  parent: number;
  name: string;
  startedAt: string;
}

/** What may stand between a client and a command that it runs. */
const GO_BETWEEN = /^-?((ba|da|z|k|fi|a)?sh|pwsh|env|timeout|npx|npm\b.*|volta.*|agent-mail)$/;

function fromProc(pid: number): Running | undefined {
  const [, name, rest] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))!;
  const [state, parent, ...fields] = rest!.split(' ');
  return state === 'Z'
    ? undefined
    : { pid, parent: Number(parent), name: name!, startedAt: fields[17]! };
}

const ps = (columns: string, pid: number): string =>
  process
    .getBuiltinModule('node:child_process')
    .execFileSync('ps', ['-o', columns, '-p', String(pid)], {
      encoding: 'utf8',
      env: { PATH: '/bin:/usr/bin', TZ: 'UTC' },
    });

function fromPs(pid: number): Running | undefined {
  const line = ps('ppid=,lstart=,comm=', pid);
  const [, parent, startedAt, name] = /(\d+) +(.+? \d{4}) +(?:.*\/)?(.*)/.exec(line)!;
  return { pid, parent: Number(parent), name: name!, startedAt: startedAt! };
}

/** Windows has no quick way to ask, so there no process is known. */
function running(pid: number): Running | undefined {
  try {
    return process.platform === 'win32'
      ? undefined
      : (process.platform === 'linux' ? fromProc : fromPs)(pid);
  } catch {
    return undefined;
  }
}

const ownSpace = (): string =>
  process.platform === 'linux'
    ? `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`
    : process.platform;

function* ancestors(): Generator<Running> {
  for (let each = running(process.ppid); each; each = running(each.parent)) yield each;
}

const markOf = ({ pid, startedAt }: Running): ProcessMark => ({
  pid,
  startedAt,
  space: ownSpace(),
});

function argumentsOf(pid: number): string[] {
  try {
    return process.platform === 'linux'
      ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')
      : ps('args=', pid).trim().split(' ');
  } catch {
    return [];
  }
}

function clientOf(candidate: Running, { name, headlessWords = [] }: ProcessSigns): ClientProcess {
  const [program = '', ...args] = argumentsOf(candidate.pid);
  const script =
    /^(node|bun)$/.test(basename(program)) && args.find((word) => !word.startsWith('-'));
  return {
    ...markOf(candidate),
    isCertain: [candidate.name, basename(program), basename(script || '')].some((each) =>
      name.test(each),
    ),
    isHeadless: args.some((word) => headlessWords.includes(word)),
  };
}

/** The coding client that runs this hook. */
export function clientProcess(signs: ProcessSigns | undefined): ClientProcess | undefined {
  const told = Number(signs?.variable && variable(signs.variable));
  for (const each of ancestors()) {
    if (each.pid === told) return { ...markOf(each), isCertain: true };
    if (!GO_BETWEEN.test(each.name)) return signs ? clientOf(each, signs) : markOf(each);
  }
  return undefined;
}

export const isSameProcess = (a: ProcessMark | undefined, b: ProcessMark | undefined): boolean =>
  a?.pid === b?.pid && a?.startedAt === b?.startedAt && a?.space === b?.space;

export const isAncestor = (mark: ProcessMark | undefined): boolean =>
  [...ancestors()].some((each) => isSameProcess(markOf(each), mark));

/** False when that cannot be told from here. */
export const hasDied = (mark: ProcessMark | undefined): boolean =>
  mark !== undefined &&
  mark.space === ownSpace() &&
  running(mark.pid)?.startedAt !== mark.startedAt;

/** Quick enough to ask at every hook, but a later process with that id counts too. */
export function isIdInUse(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
