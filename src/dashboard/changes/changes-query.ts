import type { InputOf } from '../../api/contract.js';
import type { ChangesAnswer } from '../../changes/changes.answers.js';
import { queryOf } from '../data/queries.js';
import type { Query } from '../data/use-query.js';

/** Reports are not in the log, hence the timer. */
export const changesQuery = (input: InputOf<'list_changes'>): Query<ChangesAnswer> => ({
  ...queryOf('list_changes', input),
  everyMs: 5000,
});
