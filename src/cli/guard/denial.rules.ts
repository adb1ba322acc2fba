// Whether another agent's reservation denies an edit, a shell command or a commit.
import { isSameName } from '../../common/text.js';
import type { Conflict } from '../../files/files.answers.js';
import type { Project } from '../checkout/project.js';
import type { Effect } from '../shell/effects.js';

/** A reservation that covers a file which is about to change. */
export interface Clash extends Conflict {
  effect: Effect;
  project: Project;
  /** The names whose files the changer may change. The last is the one that it goes by. */
  ownNames: string[];
  /** Set if the changer would reserve the file for its turn, which no other reservation allows. */
  reserves?: boolean;
  /** Git has stopped on a conflict in this file. */
  isConflicted?: boolean;
}

/** What the service and git say of a reservation's holder. */
export interface Holder {
  /** False if that is not known, as of an agent that uses curl. */
  worksElsewhere: boolean;
  worksHere: boolean;
  /** Whether the commit that is replayed is the holder's work. */
  madeCommit: boolean;
}

export function isOthers({ reservation, effect, ownNames }: Clash): boolean {
  const mayChange = [ownNames, effect.agent ?? []].flat();
  return (
    reservation.exclusive && !mayChange.some((name) => isSameName(name, reservation.agent_name))
  );
}

/** Whether a holder in another checkout is unharmed: by dropping changes here, or because it reserved the file only against its neighbours. */
const bindsOnlyHere = ({ reservation, effect, reserves }: Clash): boolean =>
  effect.kind === 'discard' || (reservation.turn_scope === 'checkout' && !reserves);

/** Whether `isDenied` could answer otherwise if it knew the holder. */
export const dependsOnHolder = (clash: Clash): boolean =>
  isOthers(clash) && (bindsOnlyHere(clash) || clash.isConflicted || clash.effect.kind === 'replay');

/** If the holder could not be asked about, the change is denied. */
export function isDenied(clash: Clash, holder?: Holder): boolean {
  if (!isOthers(clash)) return false;
  if (bindsOnlyHere(clash) && holder?.worksElsewhere) return false;
  // A checkout must not stay half merged.
  if (clash.isConflicted && holder && !holder.worksHere) return false;
  // Taking over the holder's own commit is a merge.
  return !(clash.effect.kind === 'replay' && holder?.madeCommit);
}
