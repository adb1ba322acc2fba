import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { decode, encodingOf, type Encoding } from '../../common/decode.js';
import { realPath } from '../system/disk.js';
import { EXIT, Failure } from '../system/failure.js';
import { readSettingsBytes } from '../system/read-text.js';

export const cannotEdit = (path: string, why: string): Failure =>
  new Failure(EXIT.refused, `${path} ${why}.`, 'Mend it and try again. No file was changed.');

const BOM = '\ufeff';

function encode(text: string, encoding: Encoding): Buffer {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** A file's text without its BOM. Saving keeps the encoding, the BOM, the mode and any link. */
export class TextFile {
  /** Undefined if there is no such file. */
  readonly text: string | undefined;
  private readonly encoding: Encoding = 'utf-8';
  private readonly bom: string = '';

  constructor(readonly path: string) {
    if (!existsSync(path)) return;
    const bytes = readSettingsBytes(path);
    this.encoding = encodingOf(bytes);
    this.bom = bytes.indexOf(encode(BOM, this.encoding)) === 0 ? BOM : '';
    this.text = decode(bytes);
    if (this.text === undefined) throw cannotEdit(path, 'is neither UTF-8 nor UTF-16 with a BOM');
  }

  save(text: string, mode?: number): void {
    mkdirSync(dirname(realPath(this.path)), { recursive: true });
    writeFileSync(this.path, encode(this.bom + text, this.encoding));
    if (mode) chmodSync(this.path, mode);
  }
}

export const lineBreakOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
