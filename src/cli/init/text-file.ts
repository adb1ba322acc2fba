import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { EXIT, Failure } from '../failure.js';

export const cannotEdit = (path: string, why: string): Failure =>
  new Failure(EXIT.refused, `${path} ${why}.`, 'Mend it and try again. No file was changed.');

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

function encodingOf([first, second]: Buffer): Encoding {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** A file's text without its BOM. Saving keeps the encoding, the BOM, the mode and any link. */
export class TextFile {
  /** Undefined if there is no such file. */
  readonly text: string | undefined;
  private readonly encoding: Encoding = 'utf-8';
  private readonly bom: string = '';

  constructor(readonly path: string) {
    if (!existsSync(path)) return;
    const bytes = readFileSync(path);
    this.encoding = encodingOf(bytes);
    try {
      const whole = new TextDecoder(this.encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
      this.bom = whole.startsWith('\ufeff') ? '\ufeff' : '';
      this.text = whole.slice(this.bom.length);
    } catch {
      throw cannotEdit(path, 'is neither UTF-8 nor UTF-16 text');
    }
  }

  save(text: string, mode?: number): void {
    const bytes = Buffer.from(this.bom + text, this.encoding === 'utf-8' ? 'utf8' : 'utf16le');
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(this.path, this.encoding === 'utf-16be' ? bytes.swap16() : bytes);
    if (mode) chmodSync(this.path, mode);
  }
}

export const lineBreakOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
