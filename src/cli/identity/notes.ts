import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { isFolder, statOf } from '../workspace/disk.js';

const FACTS = 'session.json';

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

/** What hooks remember from one call to the next: some facts, and marks that one caller can claim. */
export class Notes<Facts> {
  constructor(readonly folder: string) {}

  static of<Facts>(parent: string, id: string): Notes<Facts> {
    return new Notes(join(parent, Buffer.from(id).toString('hex').slice(-200)));
  }

  static allIn<Facts>(parent: string): Notes<Facts>[] {
    return namesIn(parent).map((name) => new Notes(join(parent, name)));
  }

  read(): Facts | undefined {
    try {
      return JSON.parse(this.textOf(FACTS)!) as Facts;
    } catch {
      return undefined;
    }
  }

  write(facts: Facts): void {
    this.set(FACTS, JSON.stringify(facts));
  }

  update(changes: Partial<Facts>): void {
    const facts = this.read();
    if (facts) this.write({ ...facts, ...changes });
  }

  textOf(mark: string): string | undefined {
    try {
      return readFileSync(join(this.folder, mark), 'utf8');
    } catch {
      return undefined;
    }
  }

  has(mark: string): boolean {
    return existsSync(join(this.folder, mark));
  }

  marks(prefix: string): string[] {
    return namesIn(this.folder).filter((name) => name.startsWith(prefix));
  }

  /** How many milliseconds ago a mark was made, or else anything last changed. */
  ageOf(mark = ''): number {
    return Date.now() - this.timeOf(mark);
  }

  /** When, or 0 if there is no such mark. */
  timeOf(mark: string): number {
    return statOf(join(this.folder, mark))?.mtimeMs ?? 0;
  }

  set(mark: string, text: string): void {
    this.place(mark, text, renameSync);
  }

  /** Makes a mark whose age is all that counts. */
  touch(mark: string): void {
    this.attempt(() => writeFileSync(join(this.folder, mark), '.'));
  }

  /** True for the first caller alone, though hooks of parallel tool calls run at once. */
  claim(mark: string, text = ''): boolean {
    return !this.has(mark) && this.place(mark, text, linkSync) !== 'EEXIST';
  }

  /** Likewise true for one caller, and only if the mark was there. */
  unclaim(mark: string): boolean {
    return this.has(mark) && this.attempt(() => unlinkSync(join(this.folder, mark))) !== 'ENOENT';
  }

  forget(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Through a draft, so that nobody reads a mark that has no text yet. */
  private place(
    mark: string,
    text: string,
    put: (from: string, to: string) => void,
  ): string | undefined {
    const draft = join(this.folder, `draft-${process.pid}`);
    return this.attempt(() => {
      writeFileSync(draft, text);
      try {
        put(draft, join(this.folder, mark));
      } finally {
        rmSync(draft, { force: true });
      }
    });
  }

  /** Gives the code of a failure. Without its notes a hook repeats itself, which is better than not checking. */
  private attempt(change: () => void): string | undefined {
    try {
      if (!isFolder(this.folder)) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      change();
      return undefined;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code;
    }
  }
}
