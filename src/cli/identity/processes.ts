import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

/** One process, told apart from a later one with its id. */
export interface ProcessMark {
  pid: number;
  startedAt: string;
  /** Where the id means that process: a sandbox or a container has ids of its own. */
  space: string;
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

function fromPs(pid: number): Running | undefined {
  const line = process
    .getBuiltinModule('node:child_process')
    .execFileSync('ps', ['-o', 'ppid=,lstart=,comm=', '-p', String(pid)], {
      encoding: 'utf8',
      env: { PATH: '/bin:/usr/bin', TZ: 'UTC' },
    });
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

/** The coding client that runs this hook. */
export function clientProcess(): ProcessMark | undefined {
  for (const each of ancestors()) if (!GO_BETWEEN.test(each.name)) return markOf(each);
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
