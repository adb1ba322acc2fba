import { once } from 'node:events';
import { fstatSync, readFileSync, statSync } from 'node:fs';
import { decode } from '../../common/decode.js';
import { messageOf, wrongUsage } from './failure.js';

const LARGEST_SETTINGS_BYTES = 16 * 1024 * 1024;

function textOf(bytes: Buffer, source: string): string {
  const text = decode(bytes);
  if (text !== undefined) return text;
  throw wrongUsage(`${source} is neither UTF-8 nor UTF-16 with a BOM.`, 'Save it as UTF-8.');
}

function readBytes(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw wrongUsage(`${file} cannot be read: ${messageOf(error)}`);
  }
}

export const readTextFile = (file: string): string => textOf(readBytes(file), file);

/** A file that a repository may have brought along, and so may be a link to something endless. */
export function readSettingsBytes(file: string): Buffer {
  const found = statSync(file);
  if (!found.isFile() || found.size > LARGEST_SETTINGS_BYTES)
    throw wrongUsage(`${file} is not an ordinary file of up to 16 MiB.`, 'Mend or delete it.');
  // The endless files of /proc say that they are empty.
  return found.size === 0 ? Buffer.alloc(0) : readBytes(file);
}

export const readUntrustedFile = (file: string): string => textOf(readSettingsBytes(file), file);

/** All of stdin, unless that is a terminal. It makes no stream, which would slow a hook by a tenth. */
export const readPipedStdin = (): string =>
  fstatSync(0).isCharacterDevice() ? '' : textOf(readFileSync(0), 'The input');

export const readStdin = async (): Promise<string> =>
  textOf(Buffer.concat((await process.stdin.toArray()) as Buffer[]), 'The input');

/** All of stdin; or nothing, if not a byte comes in time. */
export async function readStdinWithin(milliseconds: number): Promise<string> {
  const signal = AbortSignal.timeout(milliseconds);
  await once(process.stdin, 'readable', { signal }).catch(() => process.stdin.destroy());
  return process.stdin.destroyed ? '' : readStdin();
}
