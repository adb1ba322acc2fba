import type { Landing, LineAnswer } from '../../landings/landings.answers.js';

// What a lander does about those ahead of it.

/**
 * The landing to build on: the nearest ahead that has not stepped aside. `none` means the target's tip.
 * It is `unsettled` while one ahead has yet to merge onto the one before it.
 */
export function foundationOf(ahead: Landing[]): Landing | 'none' | 'unsettled' {
  const chain = ahead.filter(({ state }) => state !== 'aside');
  const isSettled = chain.every(
    ({ candidate, base }, at) => candidate && (at === 0 || base === chain[at - 1]!.candidate),
  );
  return isSettled ? (chain.at(-1) ?? 'none') : 'unsettled';
}

export const aheadOf = ({ landing, line }: LineAnswer): Landing[] =>
  line.filter(({ id }) => id < landing.id);

/** Within one clone the candidate's id is enough. */
export const mustPublish = ({ landing, line }: LineAnswer): boolean =>
  line.some(({ id, clone }) => id > landing.id && clone !== landing.clone);
