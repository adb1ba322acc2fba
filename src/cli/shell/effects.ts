import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { namesIn, type Git } from '../checkout/git.js';
import { isFolder } from '../system/disk.js';
import { pathOf, UNKNOWN, type Step } from './script.js';

/** What a tool or a commit is about to do to a file. */
export interface Effect {
  /** Absolute. */
  path: string;
  /** Whether the change goes through a link, as a write does and a removal does not. */
  followsLink?: boolean;
  /** A discard drops changes that are not committed, and a replay takes over those of `commit`. */
  kind: 'write' | 'discard' | 'commit' | 'replay';
  commit?: string;
  /** On whose behalf the script says that it acts. */
  agent?: string;
}

/** Git in a folder, unless the folder is none of our business: its settings could run any program. */
export type GitAt = (folder: string) => Git | undefined;

export interface Arguments {
  /** Whether any of these options is given, each by its letter or its long name. */
  has(...names: string[]): boolean;
  valueOf(...names: string[]): string | undefined;
  operands: string[];
  /** How many operands come before `--`, if it is there. */
  beforeDashes?: number;
}

/** `valued` lists, between spaces, the options that take the next word. */
export function readArguments(args: string[], valued = ''): Arguments {
  const options = Object.fromEntries(
    valued
      .split(' ')
      .filter(Boolean)
      .map((name) => [name, { type: 'string' as const }]),
  );
  const { values, positionals, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const dashes = tokens.findIndex(({ kind }) => kind === 'option-terminator');
  return {
    has: (...names) => names.some((name) => name in values),
    valueOf: (...names) =>
      names.map((name) => values[name]).find((value) => typeof value === 'string'),
    operands: positionals,
    beforeDashes:
      dashes < 0
        ? undefined
        : tokens.slice(0, dashes).filter(({ kind }) => kind === 'positional').length,
  };
}

const EXISTING = ['ls-files', '--cached', '--others', '--exclude-standard', '-z'];

/** The files that an operand names: itself, what a glob matches, or with `deep` all in a folder. */
export function filesAt(step: Step, operand: string, gitAt: GitAt, deep = false): string[] {
  const path = pathOf(step, operand);
  if (!path) return [];
  const listed = (folder: string | undefined, ...globs: string[]): string[] =>
    folder
      ? namesIn(gitAt(folder)?.(...EXISTING, '--', ...globs.map((glob) => `:(glob)${glob}`))).map(
          (name) => join(folder, name),
        )
      : [];
  if (step.globs.includes(operand))
    return listed(step.cwd, operand, ...(deep ? [`${operand}/**`] : []));
  if (!isFolder(path)) return [path];
  // With a slash a link stands for its folder, and without one for itself.
  const isLink = lstatSync(path).isSymbolicLink() && !operand.endsWith('/');
  return isLink ? [path] : deep ? listed(path) : [];
}

/** The files that `cp`, `mv` and their like make. */
export function destinations(step: Step, given: Arguments, gitAt: GitAt): string[] {
  const folder = given.valueOf('t', 'target-directory');
  const sources = folder ? given.operands : given.operands.slice(0, -1);
  const target = pathOf(step, folder ?? given.operands.at(-1) ?? UNKNOWN);
  if (!target || sources.length === 0 || given.has('n', 'no-clobber')) return [];
  if (!isFolder(target)) return [target];
  return sources.flatMap((source) => {
    const from = pathOf(step, source);
    const files = filesAt(step, source, gitAt, true);
    if (!from || step.globs.includes(source))
      return files.map((file) => join(target, basename(file)));
    return files.map((file) => join(target, basename(source), file.slice(from.length)));
  });
}

export const writes = (paths: string[], followsLink = false): Effect[] =>
  paths.map((path) => ({ path, followsLink, kind: 'write' }));
