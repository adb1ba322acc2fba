import { once } from 'node:events';
import { fstatSync, readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { decode } from '../core/decode.js';
import { messageOf, wrongUsage } from './failure.js';

function textOf(bytes: Buffer, source: string): string {
  const text = decode(bytes);
  if (text !== undefined) return text;
  throw wrongUsage(`${source} is neither UTF-8 nor UTF-16 text.`, 'Save it as UTF-8.');
}

function readBytes(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw wrongUsage(`${file} cannot be read: ${messageOf(error)}`);
  }
}

export const readTextFile = (file: string): string => textOf(readBytes(file), file);

/** All of stdin, unless that is a terminal. It makes no stream, which would slow a hook by a tenth. */
export const readPipedStdin = (): string =>
  fstatSync(0).isCharacterDevice() ? '' : textOf(readFileSync(0), 'The input');

export const readStdin = async (): Promise<string> =>
  textOf(await buffer(process.stdin), 'The input');

/** All of stdin; or nothing, if not a byte comes in time. */
export async function readStdinWithin(milliseconds: number): Promise<string> {
  const signal = AbortSignal.timeout(milliseconds);
  await once(process.stdin, 'readable', { signal }).catch(() => process.stdin.destroy());
  return process.stdin.destroyed ? '' : readStdin();
}
