import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** Windows tools save UTF-16, and begin it with a BOM. */
export const encodingOf = (bytes: Buffer): Encoding => getBOMEncoding(bytes) ?? 'utf-8';

/**
 * Decodes a text that begins with these bytes, in one piece or in several while `more` follow.
 * It drops a BOM, and gives nothing for bytes that are not valid.
 */
export function decoderFor(start: Buffer): (bytes?: Buffer, more?: boolean) => string | undefined {
  const decoder = new TextDecoder(encodingOf(start), { fatal: true });
  return (bytes, more = false) => {
    try {
      return decoder.decode(bytes, { stream: more });
    } catch {
      return undefined;
    }
  };
}

export const decode = (bytes: Buffer): string | undefined => decoderFor(bytes)(bytes);
