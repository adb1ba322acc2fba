import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { gitFact } from '../../checkout/git.js';
import { isFolder, realPath, statOf } from '../../system/disk.js';
import { wrongUsage } from '../../system/failure.js';
import { readSettingsBytes } from '../../system/read-text.js';
import { GUARD_BEGINS } from './guard-script.js';

/** Both can stop a commit, see what it holds, and are skipped by --no-verify. */
const SLOTS = ['pre-commit', 'commit-msg'];
/** Lefthook and pre-commit put a hook aside under these endings. */
const ASIDE = ['', '.old', '.legacy'];

/** A script that another program writes anew, or that runs itself again in another language. */
const NOT_BY_HAND = /generated|do not edit|SIMPLE_GIT_HOOKS|lefthook|yorkie|\bexec\b.*\$\{?0\b/i;

const exists = (path: string): boolean =>
  isFolder(dirname(path)) && Boolean(lstatSync(path, { throwIfNoEntry: false }));

const textAt = (path: string): string =>
  statOf(path)?.isFile() ? readSettingsBytes(path).toString() : '';

export const isExecutable = (path: string): boolean =>
  process.platform === 'win32' ? existsSync(path) : ((statOf(path)?.mode ?? 0) & 0o100) !== 0;

/** The folder in which git looks for one checkout's hooks, `core.hooksPath` included. */
export class GitHooks {
  readonly folder: string;

  constructor(root: string) {
    const found = gitFact(root, 'rev-parse', '--git-path', 'hooks');
    if (!found) throw wrongUsage(`git cannot read the repository at ${root}.`, 'Try `git status`.');
    this.folder = resolve(root, found);
  }

  get preCommit(): string {
    return join(this.folder, 'pre-commit');
  }

  /** Husky writes its folder `_` anew at each install. The hooks there run the scripts one folder up. */
  get huskyScript(): string | undefined {
    const outer = dirname(this.folder);
    const isHusky =
      basename(this.folder) === '_' &&
      (basename(outer) === '.husky' || existsSync(join(this.folder, 'h')));
    return isHusky ? join(outer, 'pre-commit') : undefined;
  }

  isWrittenBy(signature: RegExp): boolean {
    return signature.test(textAt(this.preCommit)) && isExecutable(this.preCommit);
  }

  /** The files here that hold the guard's lines. */
  holdingGuard(): string[] {
    const files = SLOTS.flatMap((slot) => ASIDE.map((ending) => join(this.folder, slot + ending)));
    return files.filter((path) => textAt(path).includes(GUARD_BEGINS));
  }

  /** Where the guard can go without changing what any hook does. */
  freeSlot(): string | undefined {
    if (existsSync(this.folder) && !isFolder(this.folder)) return undefined;
    const slots = SLOTS.map((slot) => join(this.folder, slot));
    const holding = slots.find(
      (path) => this.holdingGuard().includes(path) && this.takesLines(path),
    );
    return holding ?? slots.find((path) => !exists(path) || this.takesLines(path));
  }

  /** Whether it is a shell script of its own that git runs. One that is switched off must stay so. */
  private takesLines(path: string): boolean {
    const stat = lstatSync(path);
    if (!stat.isFile() || stat.nlink > 1 || !isExecutable(path)) return false;
    const others = readdirSync(this.folder)
      .map((name) => join(this.folder, name))
      .filter((other) => other !== path);
    if (others.some((other) => realPath(other) === realPath(path))) return false;
    const bytes = readSettingsBytes(path);
    const text = bytes.toString();
    const isShell = text.startsWith('#!') ? /^#!.*\b(ba|da|k|z)?sh\b.*\n/.test(text) : true;
    return isShell && isUtf8(bytes) && !bytes.includes(0) && !NOT_BY_HAND.test(text);
  }
}
