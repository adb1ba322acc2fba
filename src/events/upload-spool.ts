import { randomUUID } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unavailable } from '../protocol/problem.js';

function explain({ message }: Error): never {
  throw unavailable(
    `The upload cannot be kept in the temporary folder (${message}). Nothing was imported.`,
    'Free some space there, or start the service with TMPDIR set to another folder.',
  );
}

/**
 * Takes in a whole upload before `use` reads it, so that a slow sender cannot keep a transaction
 * open. The file loses its name at once, so not even a kill leaves it behind.
 */
export async function withSpooled<T>(
  upload: AsyncIterable<Buffer>,
  use: (chunks: AsyncIterable<Buffer>) => Promise<T>,
): Promise<T> {
  const path = join(tmpdir(), `agent-mail-import-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600).catch(explain);
  try {
    await rm(path);
    for await (const chunk of upload) await file.appendFile(chunk).catch(explain);
    return await use(file.createReadStream({ start: 0, autoClose: false }));
  } finally {
    await file.close();
  }
}
