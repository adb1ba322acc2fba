import { unique } from '../../common/collections.js';
import { cut } from '../../common/text.js';
import { DEEP, type Alternative } from './alternative.js';
import { AFTER_ALL } from './anchors.js';
import { looksLikeFile } from './file-names.js';
import type { Segment } from './segment.js';

const MOST_NAMES = 3;
const LONGEST_NAME = 60;
/** A path deeper than this has too many choices of names to try. */
const DEEPEST_PATH = 12;

/** Each folder is followed by a slash. One more slash precedes a name that the path may end in. */
const spell = (folders: string[], last?: string): string =>
  folders.map((name) => `${name}/`).join('') + (last === undefined ? '' : `/${last}`);

const short = (name: string): string => cut(name.split(AFTER_ALL, 1)[0]!, LONGEST_NAME);

function landmarksOfOne({ segments }: Alternative): string {
  const named = segments.filter((segment) => segment !== DEEP);
  const firstWild = segments.findIndex(
    (segment) => segment === DEEP || segment.plain === undefined,
  );
  const plain: Segment[] = [];
  for (const segment of named) {
    if (segment.plain === undefined) continue;
    plain.push(segment);
    // Another pattern may end at such a name, and still overlap this one.
    if (looksLikeFile(segment.plain)) break;
  }
  const deepest = plain.at(-1);
  // With no name after a wildcard, its prefix says as much.
  if (!deepest || firstWild < 0 || segments.indexOf(deepest) < firstWild) return '';
  const names = plain.slice(-MOST_NAMES).map((segment) => short(segment.plain!));
  const mayBeLast = deepest === named.at(-1) || looksLikeFile(deepest.plain!);
  return mayBeLast ? spell(names.slice(0, -1), names.at(-1)) : spell(names);
}

/**
 * Up to three whole names that every path of a pattern has, in order, such as `api` for
 * `**\/api/*.ts`. An index finds by them the patterns whose anchors say little. Empty if it has none.
 */
export function landmarksOf(alternatives: Alternative[]): string {
  const [first, ...others] = unique(alternatives.map(landmarksOfOne));
  return others.length === 0 ? first! : '';
}

/** The landmarks that a pattern can have if it overlaps a given one: these, or any that begin so. */
export interface PossibleLandmarks {
  whole: string[];
  starts: string[];
}

/** Every choice of up to `most` of the names, in their order. */
function choicesOf(names: string[], most: number): string[][] {
  let choices: string[][] = [[]];
  for (const name of names)
    choices = choices.concat(
      choices.filter(({ length }) => length < most).map((each) => [...each, name]),
    );
  return choices;
}

/** Nothing if any are possible, as for a folder, beneath which any name can come. */
export function possibleLandmarks({ segments }: Alternative): PossibleLandmarks | undefined {
  const last = segments.at(-1)!;
  const inner = segments
    .slice(0, -1)
    .map((segment) => (segment === DEEP ? undefined : segment.plain));
  const folders = inner.filter((name) => name !== undefined).map(short);
  if (last === DEEP || folders.length < inner.length || segments.length > DEEPEST_PATH)
    return undefined;
  const choices = choicesOf(folders, MOST_NAMES);
  const whole = choices
    .slice(1)
    .flatMap((names) => [spell(names), spell(names.slice(0, -1), names.at(-1))]);
  const endings = choices
    .filter(({ length }) => length < MOST_NAMES)
    .map((names) => spell(names, short(last.head)));
  return last.plain === undefined
    ? { whole, starts: endings }
    : { whole: [...whole, ...endings], starts: [] };
}
