import { open } from 'node:fs/promises';
import { entry } from '../common/collections.js';

/** A user's id; `gone` if that end has been closed, and `unknown` where the system does not say. */
export type Owner = number | 'gone' | 'unknown';

/** Linux gives at most a page at a time. */
const READ_BYTES = 4096;

/** A line's two ends, and whose socket it is. A closed one is listed as root's, but has no inode. */
export function parseLine(line: string): [ends: string, Owner] {
  const [, own, other, , , , , uid, , inode] = line.trim().split(/ +/);
  return [`${own} ${other}`, inode === '0' ? 'gone' : Number(uid)];
}

type Askers = Map<string, ((owner: Owner) => void)[]>;

/** One of Linux's lists of TCP sockets. A pass through it takes milliseconds, so all who ask during one share the next. */
export class SocketTable {
  private last: Promise<unknown> = Promise.resolve();
  private next?: { askers: Askers; pass: Promise<'unknown' | undefined> };

  constructor(private readonly file: string) {}

  /** Undefined if no socket with these ends is listed. */
  ownerOf(ends: string): Promise<Owner | undefined> {
    if (!this.next) {
      const askers: Askers = new Map();
      const pass = this.last.then(() => {
        this.next = undefined;
        return this.search(askers);
      });
      this.next = { askers, pass };
      this.last = pass.catch(() => {});
    }
    const { askers, pass } = this.next;
    return Promise.race([
      new Promise<Owner>((found) => entry(askers, ends, () => []).push(found)),
      pass,
    ]);
  }

  /** Reads until every asker is answered. */
  private async search(askers: Askers): Promise<'unknown' | undefined> {
    const file = await open(this.file).catch((error: NodeJS.ErrnoException) => {
      // Any other failure, such as too many open files, could be a caller's doing.
      if (error.code !== 'ENOENT' && error.code !== 'EACCES') throw error;
    });
    if (!file) return 'unknown';
    try {
      const buffer = Buffer.alloc(READ_BYTES);
      for (let rest = '', lineCount = 0; askers.size > 0;) {
        const { bytesRead } = await file.read(buffer);
        // A system that only imitates Linux lists nothing under the heading.
        if (bytesRead === 0) return lineCount > 1 ? undefined : 'unknown';
        const lines = (rest + buffer.toString('latin1', 0, bytesRead)).split('\n');
        rest = lines.pop()!;
        lineCount += lines.length;
        for (const [ends, owner] of lines.map(parseLine)) {
          for (const found of askers.get(ends) ?? []) found(owner);
          askers.delete(ends);
        }
      }
      return undefined;
    } finally {
      await file.close();
    }
  }
}
