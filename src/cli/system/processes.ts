import { readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { isWithin } from './clock.js';
import { entriesOf, ifPossible, textIn } from './disk.js';
import { variable } from './environment.js';
import { digestOf } from './short-digest.js';

/** One process, told apart from a later one with its id. */
export interface ProcessMark {
  pid: number;
  /** Not known where a sandbox forbids `ps`. */
  startedAt?: string;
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
  /** It has ended, and its parent has yet to hear. */
  isZombie?: boolean;
}

/** For this long, an id that is still in use is taken for the same process's. */
const CONFIRMED_MS = 60_000;

/** What may stand between a client and a command that it runs. */
const GO_BETWEEN = /^-?((ba|da|z|k|fi|a)?sh|pwsh|env|timeout|npx|npm\b.*|volta.*|agent-mail)$/;

function fromProc(pid: number): Running {
  const [, name, rest] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))!;
  const [state, parent, ...fields] = rest!.split(' ');
  const isZombie = state === 'Z';
  return { pid, parent: Number(parent), name: name!, startedAt: fields[17]!, isZombie };
}

const ps = (columns: string, pid: number): string =>
  process
    .getBuiltinModule('node:child_process')
    .execFileSync('ps', ['-o', columns, '-p', String(pid)], {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'ignore'],
      env: { PATH: '/bin:/usr/bin', TZ: 'UTC' },
    });

function fromPs(pid: number): Running {
  const line = ps('ppid=,lstart=,comm=', pid);
  const [, parent, startedAt, name] = /(\d+) +(.+? \d{4}) +(?:.*\/)?(.*)/.exec(line)!;
  return { pid, parent: Number(parent), name: name!, startedAt: startedAt! };
}

/** Undefined says only that it is not known. Windows has no quick way to ask. */
const running = (pid: number): Running | undefined =>
  process.platform === 'win32' || pid === 0
    ? undefined
    : ifPossible(() => (process.platform === 'linux' ? fromProc : fromPs)(pid));

/** Machines may share a home, and so its sessions. Few containers have a stored id, but none outlives a boot. */
const machineId = (): string | undefined =>
  textIn('/etc/machine-id')?.trim() || textIn('/proc/sys/kernel/random/boot_id')?.trim();

let space: string | undefined;
const ownSpace = (): string =>
  (space ??=
    process.platform === 'linux'
      ? digestOf([machineId(), ifPossible(() => readlinkSync('/proc/self/ns/pid'))])
      : process.platform);

function* ancestors(): Generator<Running> {
  for (let each = running(process.ppid); each; each = running(each.parent)) yield each;
}

const markOf = ({ pid, startedAt }: Running): ProcessMark => ({
  pid,
  startedAt,
  space: ownSpace(),
});

const argumentsOf = (pid: number): string[] =>
  ifPossible(() =>
    process.platform === 'linux'
      ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')
      : ps('args=', pid).trim().split(' '),
  ) ?? [];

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
  // Where a Mac's sandbox forbids `ps`, the client's own word is all there is.
  const isThere = process.platform === 'darwin' && isIdInUse(told);
  return isThere ? { pid: told, space: ownSpace(), isCertain: true } : undefined;
}

const mayBeSame = (a: string | undefined, b: string | undefined): boolean => !a || !b || a === b;

export const isSameProcess = (a: ProcessMark | undefined, b: ProcessMark | undefined): boolean =>
  a?.pid === b?.pid && a?.space === b?.space && mayBeSame(a?.startedAt, b?.startedAt);

export const isAncestor = (mark: ProcessMark | undefined): boolean =>
  [...ancestors()].some((each) => isSameProcess(markOf(each), mark));

/** Empty where that cannot be known. */
export function childrenOf(mark: ProcessMark | undefined): number[] {
  if (mark?.space !== ownSpace() || process.platform === 'win32') return [];
  if (process.platform === 'linux')
    return entriesOf('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && running(pid)?.parent === mark.pid);
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  return (
    spawnSync('/usr/bin/pgrep', ['-P', String(mark.pid)], { encoding: 'utf8' }).stdout?.match(
      /\d+/g,
    ) ?? []
  ).map(Number);
}

/** When `ps` was last asked about each process that lives. A watcher asks twice a second, and each answer would start a program. */
const askedAt = new Map<string, number>();

/** Only on proof: its id is free, or is a later process's. */
export function hasDied(mark: ProcessMark | undefined): boolean {
  if (mark?.space !== ownSpace()) return false;
  if (!isIdInUse(mark.pid)) return true;
  const key = `${mark.pid} ${mark.startedAt}`;
  if (isWithin(CONFIRMED_MS, askedAt.get(key))) return false;
  const found = running(mark.pid);
  if (found?.isZombie || !mayBeSame(found?.startedAt, mark.startedAt)) return true;
  if (process.platform !== 'linux') askedAt.set(key, Date.now());
  return false;
}

/** Quick enough to ask at every hook, but a later process with that id counts too. */
export function isIdInUse(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
