import { definedOf, groupBy, unique } from '../../common/collections.js';
import { excerpt } from '../../common/text.js';
import type { FoundConflict } from '../conflicts/conflicts.rules.js';
import type { Sharer } from '../files.answers.js';

// Who else is in the files of a shared reservation.

const [OTHERS_LISTED, PATHS_LISTED, REASON_CHARACTERS] = [20, 10, 200];

export const othersAmong = (overlaps: FoundConflict[]): Sharer[] =>
  overlaps.map(({ reservation: { agent_name, path, reason, turn_scope } }) => ({
    agent_name,
    paths: [path],
    reason: (!turn_scope && reason) || null,
  }));

/** One entry for each agent, or each branch that has none. The first reason stands. */
export function listOthers(others: Sharer[]): { others?: Sharer[] } {
  const alike = groupBy(others, ({ agent_name, branch }) => agent_name ?? ` ${branch}`);
  const merged = [...alike.values()].slice(0, OTHERS_LISTED).map((same) => {
    const reason = same.find((each) => each.reason)?.reason;
    return {
      agent_name: same[0]!.agent_name,
      paths: unique(same.flatMap(({ paths }) => paths)).slice(0, PATHS_LISTED),
      reason: reason ? excerpt(reason, REASON_CHARACTERS) : null,
      ...definedOf({ branch: same.find(({ branch }) => branch !== undefined)?.branch }),
    };
  });
  return merged.length > 0 ? { others: merged } : {};
}
