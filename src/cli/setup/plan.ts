import { join } from 'node:path';
import { groupBy } from '../../common/collections.js';
import type { Edit, Part, Setup } from '../clients/part.js';
import { realPath } from '../system/disk.js';
import { USER_FOLDERS } from '../system/environment.js';
import { changeOf, type Change } from './change.js';
import { TextFile } from './text-file.js';

/** A part, and the absolute path of its file. */
export type Placed = Part & { path: string; isShared?: boolean };

/** What a file was, where taking our parts out again would leave something else, as of one that held only `{}`. */
interface Original {
  text: string;
  left?: string;
}

const ORIGINALS = join(USER_FOLDERS.config, 'originals.json');

const inTurn =
  (edits: Edit[]): Edit =>
  (text) =>
    edits.reduce((edited, edit) => edit(edited), text);

const removing = (parts: Placed[]): Edit => inTurn(parts.map((part) => part.remove(part.path)));

/** One change for each file, however many parts it holds and however many links lead to it. */
export class Plan {
  readonly changes: Change[] = [];
  private readonly originals = JSON.parse(new TextFile(ORIGINALS).text ?? '{}') as Record<
    string,
    Original | undefined
  >;

  add(parts: Placed[], setup: Setup): void {
    this.edit(parts, (own, file) => (text) => {
      const edited = inTurn(
        own.map((part) => part.add(part.path, { ...setup, isShared: part.isShared })),
      )(text);
      const left = removing(own)(edited);
      if (removing(own)(text) === text)
        this.originals[file] = text === undefined || text === left ? undefined : { text, left };
      return edited;
    });
  }

  remove(parts: Placed[]): void {
    this.edit(parts, (own, file) => (text) => {
      const left = removing(own)(text);
      const original = this.originals[file];
      if (!original || left === text || left !== original.left) return left;
      this.originals[file] = undefined;
      return original.text;
    });
  }

  apply(): void {
    const originals = JSON.stringify(this.originals);
    const noted = changeOf(ORIGINALS, () => (originals === '{}' ? undefined : originals), 0o600);
    for (const change of [...this.changes, ...noted]) change.apply();
  }

  private edit(parts: Placed[], editOf: (own: Placed[], file: string) => Edit): void {
    for (const [file, own] of groupBy(parts, ({ path }) => realPath(path)))
      this.changes.push(...changeOf(own[0]!.path, editOf(own, file), own[0]!.mode));
  }
}
