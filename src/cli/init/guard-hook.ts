import { existsSync, lstatSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isUtf8 } from 'node:buffer';
import { wrongUsage } from '../failure.js';
import { git } from '../workspace/git.js';
import { changeOf, type Change } from './change.js';
import type { Launcher } from './launcher.js';
import { lineBreakOf, TextFile } from './text-file.js';

const BEGIN = '# agent-mail: stop commits of files that another agent holds';
const END = '# end of agent-mail';
const BLOCK = new RegExp(`${BEGIN}\\r?\\n[^]*?${END}\\r?\\n`);

const SHEBANG = '#!/bin/sh\n';
const KEPT_SUFFIX = '.before-agent-mail';
const RUN_KEPT = `if [ -x "$0${KEPT_SUFFIX}" ]; then exec "$0${KEPT_SUFFIX}" "$@"; fi\n`;
const EXECUTABLE = 0o755;

interface Hook {
  path: string;
  /** Husky runs it with sh, executable or not. */
  isHusky: boolean;
}

/** Where git looks, `core.hooksPath` included. */
function findHook(root: string): Hook {
  const found = git(root, 'rev-parse', '--git-path', 'hooks');
  if (!found) throw wrongUsage(`git cannot read the repository at ${root}.`, 'Try `git status`.');
  const folder = resolve(root, found);
  // Husky writes .husky/_ anew at each install; its scripts call those one folder up.
  const isHusky = basename(folder) === '_' && basename(dirname(folder)) === '.husky';
  return { path: join(isHusky ? dirname(folder) : folder, 'pre-commit'), isHusky };
}

const exists = (path: string): boolean => Boolean(lstatSync(path, { throwIfNoEntry: false }));

const hasBlock = (path: string): boolean =>
  existsSync(path) && BLOCK.test(readFileSync(path, 'utf8'));

/** Whether lines of sh can go in it. One that is switched off must stay so, and a link may be shared. */
function takesLines({ path, isHusky }: Hook): boolean {
  const stat = lstatSync(path);
  if (!stat.isFile()) return false;
  const bytes = readFileSync(path);
  const text = bytes.toString();
  const isShell = text.startsWith('#!') ? /^#!.*\b(ba|da|k|z)?sh\b.*\n/.test(text) : true;
  const runs = isHusky || process.platform === 'win32' || (stat.mode & 0o100) !== 0;
  return runs && isShell && isUtf8(bytes) && !bytes.includes(0);
}

/** Only the guard's refusal, 1, stops the commit; a missing or broken install does not. */
const blockFor = ({ guard }: Launcher): string =>
  `${BEGIN}\nif ${guard.test}; then\n  ${guard.command} guard || [ $? -ne 1 ] || exit 1\nfi\n${END}\n`;

/** First, because the script may end in `exit` or `exec`. */
function withBlock(script: string, block: string): string {
  const lines = block.replaceAll('\n', lineBreakOf(script));
  if (BLOCK.test(script)) return script.replace(BLOCK, () => lines);
  return script.replace(/^(#![^\n]*\n)?/, (shebang) => shebang + lines);
}

export function addGuard(root: string, launcher: Launcher): Change[] {
  const hook = findHook(root);
  const { path } = hook;
  const block = blockFor(launcher);
  if (!exists(path) || hasBlock(path) || takesLines(hook))
    return changeOf(path, (script = SHEBANG) => withBlock(script, block), EXECUTABLE);
  const kept = path + KEPT_SUFFIX;
  if (exists(kept))
    throw wrongUsage(
      `${path} has been replaced since the guard was put before ${basename(kept)}.`,
      'Delete the one that you no longer need. No file was changed.',
    );
  const apply = (): void => {
    renameSync(path, kept);
    new TextFile(path).save(SHEBANG + block + RUN_KEPT, EXECUTABLE);
  };
  return [{ action: 'update', path, apply }];
}

export function removeGuard(root: string): Change[] {
  const { path } = findHook(root);
  if (!hasBlock(path)) return [];
  const rest = new TextFile(path).text!.replace(BLOCK, '');
  const kept = path + KEPT_SUFFIX;
  if (rest === SHEBANG) return [{ action: 'delete', path, apply: () => rmSync(path) }];
  if (rest === SHEBANG + RUN_KEPT && exists(kept))
    return [{ action: 'update', path, apply: () => renameSync(kept, path) }];
  return changeOf(path, () => rest);
}

/** The hook that runs the guard, if git will run one. */
export function installedGuard(root: string): string | undefined {
  const hook = findHook(root);
  return hasBlock(hook.path) && takesLines(hook) ? hook.path : undefined;
}
