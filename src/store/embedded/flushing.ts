// On macOS each fsync empties the drive's whole cache, and a database has a thousand files.
import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';

const LARGEST_REWRITTEN = 1024 * 1024;

export function fsyncAt(path: string): void {
  const isFolder = fs.statSync(path).isDirectory();
  if (isFolder && process.platform === 'win32') return;
  const descriptor = fs.openSync(path, isFolder ? 'r' : 'r+');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Makes many files durable with few fsyncs. They are so once `finish` has returned. */
export class Flush {
  private readonly folders = new Set<string>();

  /** A small file is written again with O_SYNC, which gets it to the drive. Its folder's fsync does the rest. */
  add(path: string): void {
    const found = fs.statSync(path);
    this.folders.add(dirname(path));
    if (!found.isFile() || found.size === 0) return;
    if (found.size > LARGEST_REWRITTEN) fsyncAt(path);
    else fs.writeFileSync(path, fs.readFileSync(path), { flag: 'rs+' });
  }

  finish(): void {
    for (const folder of this.folders) fsyncAt(folder);
    this.folders.clear();
  }
}

/**
 * Stands in for fsync while a database opens. After a kill PostgreSQL asks for one of every file, though
 * all that is older than its control file was flushed before that was written.
 */
export function fsyncWhileOpening(dataDir: string): (path: string) => void {
  const controlAt = fs.statSync(join(dataDir, 'global/pg_control')).mtimeMs;
  // If the clock has been set back, age tells nothing.
  const flushedUntil = controlAt <= Date.now() ? controlAt : 0;
  const flush = new Flush();
  return (path) => {
    if (/^(pg_wal|global.pg_control)/.test(relative(dataDir, path))) {
      flush.finish();
      fsyncAt(path);
    } else if (fs.statSync(path).mtimeMs >= flushedUntil) flush.add(path);
  };
}
