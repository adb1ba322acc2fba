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

const pick = (words: string[]): string => words[randomInt(words.length)]!;

/** Endless candidates such as `QuietHeron`. In a crowded project they gain a number. */
export function* readableNames(): Generator<string, never> {
  for (let tries = 0; ; tries++) {
    yield (
      pick(QUALITIES) +
      pick(THINGS) +
      (tries < TRIES_WITHOUT_NUMBER ? '' : randomInt(2, tries ** 2))
    );
  }
}
