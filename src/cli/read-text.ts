import { readFileSync } from 'node:fs';
import { messageOf, wrongUsage } from './failure.js';

/** Text as editors and shells save it: UTF-8 or UTF-16, with or without a BOM. */
export async function decode(bytes: Buffer, source: string): Promise<string> {
  const plain = bytes.toString();
  // The full decoder is slow to load, and seldom needed.
  if (!plain.includes('\0') && !plain.includes('\ufffd')) return plain.replace(/^\ufeff/, '');
  const { decodeText } = await import('../core/json-text.js');
  try {
    return decodeText(bytes);
  } catch {
    throw wrongUsage(`${source} is neither UTF-8 nor UTF-16 text.`, 'Save it as UTF-8.');
  }
}

export function readBytes(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw wrongUsage(`${file} cannot be read: ${messageOf(error)}`);
  }
}

/** All of stdin; or nothing, if not a byte comes within `patienceMs`. */
export async function readStdin(patienceMs?: number): Promise<string> {
  const { stdin } = process;
  const chunks: Buffer[] = [];
  await new Promise((resolve, reject) => {
    const timer = patienceMs && setTimeout(() => stdin.destroy(), patienceMs).unref();
    stdin.on('data', (chunk: Buffer) => {
      clearTimeout(timer);
      chunks.push(chunk);
    });
    stdin.on('end', resolve).on('close', resolve).on('error', reject);
  });
  return decode(Buffer.concat(chunks), 'The input');
}
