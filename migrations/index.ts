import { CreateSchema1798156800000 } from './1798156800000-create-schema.js';
import { AddRevisions1798243200000 } from './1798243200000-add-revisions.js';
import { IndexReservations1798329600000 } from './1798329600000-index-reservations.js';
import { AddPlacesAndFiles1798416000000 } from './1798416000000-add-places-and-files.js';
import { AddChangesAndActivities1798502400000 } from './1798502400000-add-changes-and-activities.js';
import { AddTasksAndPins1798588800000 } from './1798588800000-add-tasks-and-pins.js';
import { AllowUndoing1798675200000 } from './1798675200000-allow-undoing.js';
import { AddRefusalsAndCauses1798761600000 } from './1798761600000-add-refusals-and-causes.js';
import { AddTurnScope1798848000000 } from './1798848000000-add-turn-scope.js';
import { AddCheckoutIds1798934400000 } from './1798934400000-add-checkout-ids.js';
import { FollowBranches1799020800000 } from './1799020800000-follow-branches.js';
import { AddDeadlines1799107200000 } from './1799107200000-add-deadlines.js';
import { AddOutcomes1799193600000 } from './1799193600000-add-outcomes.js';
import { AddLandings1799280000000 } from './1799280000000-add-landings.js';
import { AddAskers1799366400000 } from './1799366400000-add-askers.js';

/** Oldest first. A released migration is never edited: add another. */
export const MIGRATIONS = [
  CreateSchema1798156800000,
  AddRevisions1798243200000,
  IndexReservations1798329600000,
  AddPlacesAndFiles1798416000000,
  AddChangesAndActivities1798502400000,
  AddTasksAndPins1798588800000,
  AllowUndoing1798675200000,
  AddRefusalsAndCauses1798761600000,
  AddTurnScope1798848000000,
  AddCheckoutIds1798934400000,
  FollowBranches1799020800000,
  AddDeadlines1799107200000,
  AddOutcomes1799193600000,
  AddLandings1799280000000,
  AddAskers1799366400000,
];

/** TypeORM records each migration under the timestamp that ends its class name. */
export const SCHEMA_VERSION = Number(MIGRATIONS.at(-1)!.name.slice(-13));
