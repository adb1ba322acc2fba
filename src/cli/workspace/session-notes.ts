import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { USER_FOLDERS } from '../environment.js';
import type { Project } from './project.js';

const SESSIONS = join(USER_FOLDERS.cache, 'sessions');
const KEPT_FOR_MS = 7 * 86_400_000;

export interface SessionFacts {
  id: string;
  /** The coding tool, as `program` names it. */
  program: string;
  project: Project;
  /** Every name that the session or its subagents have worked under. */
  names: string[];
}

function readFacts(folder: string): SessionFacts | undefined {
  try {
    return JSON.parse(readFileSync(join(folder, 'session.json'), 'utf8')) as SessionFacts;
  } catch {
    return undefined;
  }
}

const allFolders = (): string[] =>
  existsSync(SESSIONS) ? readdirSync(SESSIONS).map((name) => join(SESSIONS, name)) : [];

/** The sessions that hooks have seen start, and not end, in a checkout. */
export const sessionsIn = (root: string | undefined): SessionFacts[] =>
  allFolders()
    .flatMap((folder) => readFacts(folder) ?? [])
    .filter(({ project }) => project.root === root);

/** A tool that crashes never says that its session ended. */
export function forgetOldSessions(): void {
  for (const folder of allFolders()) {
    const changedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (changedAt < Date.now() - KEPT_FOR_MS) rmSync(folder, { recursive: true, force: true });
  }
}

/** What hooks remember of one session of a coding tool, from one call to the next. */
export class SessionNotes {
  private readonly folder: string;

  constructor(id: string) {
    this.folder = join(SESSIONS, Buffer.from(id).toString('hex').slice(-200));
  }

  read(): SessionFacts | undefined {
    return readFacts(this.folder);
  }

  write(facts: SessionFacts): void {
    const draft = join(this.folder, `draft-${process.pid}`);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify(facts));
    renameSync(draft, join(this.folder, 'session.json'));
  }

  /** True for the first caller alone, though hooks of parallel tool calls run at once. */
  claim(mark: string): boolean {
    if (existsSync(join(this.folder, mark))) return false;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      writeFileSync(join(this.folder, mark), '', { flag: 'wx' });
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
      throw error;
    }
  }

  unclaim(mark: string): void {
    rmSync(join(this.folder, mark), { force: true });
  }

  forget(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
