import { randomInt } from 'node:crypto';

const QUALITIES =
  'Amber Bold Brisk Calm Clear Coral Crisp Deep Eager Fair Gentle Golden Green Ivory Keen Lively Lucky Misty Nimble Olive Plain Quiet Rapid Ruby Silver Steady Sunny Swift Teal Vivid Warm Wise'.split(
    ' ',
  );
const THINGS =
  'Aspen Badger Birch Brook Cedar Comet Crane Dune Falcon Fern Finch Fjord Fox Grove Harbor Heron Lark Lynx Maple Meadow Moth Otter Owl Pine Reef Ridge Robin Spruce Swan Tide Willow Wren'.split(
    ' ',
  );

const TRIES_WITHOUT_NUMBER = 10;
const TRIES_IN_A_ROUND = 16;

const pick = (words: string[]): string => words[randomInt(words.length)]!;

/**
 * Candidates such as `QuietHeron`, the plainest first. For a crowded project, the later ones and
 * those of later rounds gain a number.
 */
export function readableNames(round = 0): string[] {
  return Array.from({ length: TRIES_IN_A_ROUND }, (_, index) => {
    const tries = round * TRIES_IN_A_ROUND + index;
    const number = tries < TRIES_WITHOUT_NUMBER ? '' : randomInt(2, tries ** 2);
    return pick(QUALITIES) + pick(THINGS) + number;
  });
}
