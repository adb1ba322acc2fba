export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** Windows tools save UTF-16. Its BOM shows it, or else the NUL in a first ASCII character. */
export function encodingOf([first, second]: Buffer): Encoding {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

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
