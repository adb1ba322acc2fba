import { copyFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';

const LARGEST_LOG_BYTES = 5 * 1024 * 1024;

export const logFileIn = (folder: string): string => join(folder, 'service.log');

/** Moves a full log's lines to a second file. The first stays open, as it is the service's output. */
export function rotateLog(file: string): void {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) < LARGEST_LOG_BYTES) return;
  try {
    copyFileSync(file, `${file}.1`);
  } finally {
    truncateSync(file);
  }
}
