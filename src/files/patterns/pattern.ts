import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import { needsGuard, resourceIn } from '../../protocol/resource.js';
import { alternativeOf, type Alternative } from './alternative.js';
import { anchorsOf, commonStart, type Anchors } from './anchors.js';
import { expandBraces } from './braces.js';
import { intricacyOf, isPlain } from './intricacy.js';
import { landmarksOf } from './landmarks.js';
import { fold } from './letter-case.js';
import { withoutNeedlessEscapes } from './segment.js';
import {
  ESCAPE,
  PathError,
  resolve,
  spell,
  withinProject,
  withSlashes,
  type Resolved,
} from './spelling.js';
import type { WorkBudget } from './work-budget.js';

/** A path or glob, ready to be compared. */
export interface Pattern extends Anchors {
  /** Relative and tidy: what is stored and shown. */
  path: string;
  /** The same for every spelling. */
  key: string;
  /** Set if only the caller's word makes it a file. */
  is_file?: true;
  /** One for each way to expand its braces. A resource has none. */
  alternatives: Alternative[];
  landmarks: string;
  isPlain: boolean;
  intricacy: number;
  /** How many names its alternatives have, which is what parsing and keeping it costs. */
  size: number;
}

export interface Reading {
  /** The project's folders, for an absolute path. */
  folders?: string[];
  /** It is a plain file, whatever characters its name has. */
  literal?: boolean;
  /** The caller has seen that it is no folder. */
  isFile?: boolean;
  budget?: WorkBudget;
}

const showEscapes = (text: string): string => text.replaceAll(ESCAPE, '\\');

function tidy(path: string): Resolved {
  const { names, isFolder } = resolve(path);
  return { names: names.map(withoutNeedlessEscapes), isFolder };
}

function keyOf(paths: Resolved[]): string {
  const glob = ({ names, isFolder }: Resolved): string[] =>
    isFolder && names.at(-1) !== '**' ? [...names, '**'] : names;
  const keys = unique(paths.map((path) => fold(showEscapes(glob(path).join('/')))));
  // No path begins with a slash, so a digest is never mistaken for one.
  return keys.length === 1
    ? keys[0]!
    : `/${createHash('sha256').update(keys.sort().join('\0')).digest('base64url')}`;
}

/** Inside braces a slash or a dot may belong to one alternative only, so the text is kept. */
function spellWithBraces(path: string): string {
  const bare = path
    .replace(/\/{2,}/g, '/')
    .replace(/^(\.\/)+(?![!~]|[a-z]:|\{(.*[{,])?([!~/,}]|[a-z]:))/is, '');
  return needsGuard(bare) ? `./${bare}` : bare;
}

/** Whether it is a plain name that would be taken for a folder's. */
function isInDoubt(path: Resolved): boolean {
  const { isWild, file } = alternativeOf(path, false);
  return !isWild && !path.isFolder && file === undefined;
}

/** No path's key or anchors begin with a slash and a word. */
function resourcePattern(name: string): Pattern {
  const key = `/resource:${fold(name)}`;
  const anchor = commonStart([key]);
  return {
    path: `resource:${name}`,
    key,
    alternatives: [],
    landmarks: '',
    isPlain: true,
    intricacy: 0,
    size: 1,
    prefix: anchor,
    suffix: anchor,
  };
}

export const isResource = ({ alternatives }: Pattern): boolean => alternatives.length === 0;

/** Throws a PathError for a path that cannot be reserved. */
export function parsePattern(
  typed: string,
  { folders = [], literal = false, isFile = false, budget }: Reading = {},
): Pattern {
  const resource = literal ? undefined : resourceIn(typed.normalize('NFC'));
  if (resource !== undefined) return resourcePattern(resource);
  const relative = withinProject(withSlashes(typed.normalize('NFC')), folders);
  const texts = literal ? [`./${relative}`] : expandBraces(relative, LIMITS.pathAlternatives);
  if (!texts) throw new PathError(`expands to more than ${LIMITS.pathAlternatives} alternatives`);
  budget?.spendOnText(texts.length * relative.length);
  const resolved = texts.map(tidy);
  const size = resolved.reduce((sum, { names }) => sum + names.length, 1);
  budget?.spendOnNames(size);
  const is_file = isFile && !literal && resolved.length === 1 && isInDoubt(resolved[0]!);
  const alternatives = resolved.map((each) => alternativeOf(each, literal, literal || is_file));
  const path = showEscapes(texts.length === 1 ? spell(resolved[0]!) : spellWithBraces(relative));
  return {
    path,
    key: keyOf(resolved),
    ...(is_file && { is_file }),
    alternatives,
    landmarks: landmarksOf(alternatives),
    isPlain: isPlain(alternatives),
    intricacy: intricacyOf(alternatives),
    size,
    ...anchorsOf(alternatives),
  };
}

const stored = new LRUCache<string, Pattern>({
  maxSize: 200_000,
  sizeCalculation: ({ size, path, alternatives }) =>
    size + ((path.length * alternatives.length) >> 6),
});

/** The pattern of a path that was parsed and stored before. */
export function storedPattern(path: string, isFile = false): Pattern {
  // No path begins with a slash.
  const key = isFile ? `/${path}` : path;
  let pattern = stored.get(key);
  if (!pattern) stored.set(key, (pattern = parsePattern(path, { isFile })));
  return pattern;
}

export type Held = { path: string; is_file?: boolean | null };

export const patternOf = ({ path, is_file }: Held): Pattern =>
  storedPattern(path, is_file ?? false);

/** As `patternOf`, to compare with `asked`. A plain path does not pay for a glob. */
export function heldPattern(reservation: Held, asked: Pattern, budget: WorkBudget): Pattern {
  const held = patternOf(reservation);
  if (!asked.isPlain || held.isPlain) budget.spendOnNames(held.size);
  return held;
}

/** Roughly the memory that they take. */
export const bytesOf = (patterns: Pattern[]): number =>
  patterns.reduce((bytes, { size }) => bytes + size * 120, 0);
