import { Repository } from '../../src/cli/changes/repository.js';
import { Survey } from '../../src/cli/changes/survey.js';
import { findCheckout } from '../../src/cli/checkout/checkout.js';
import { Workbench } from '../cli/workbench.js';
import { range, tempFolder } from '../support/processes.js';
import { seededRandom } from '../support/random.js';
import { numberOf, NUMBERS, RandomHistory, SHAPES } from './random-history.js';

const bench = new Workbench();

/** One word for each file. Where a branch does not merge into main, there is no pair to merge. */
const verdicts = ([staleInA, staleInB], conflicts) =>
  NUMBERS.map((number) => {
    const stale = [staleInA.includes(number) && 'a', staleInB.includes(number) && 'b'].filter(
      Boolean,
    );
    if (stale.length > 0) return `stale in ${stale}`;
    return conflicts.includes(number) ? 'conflict' : 'clean';
  });

function gitsVerdicts(history) {
  const [a, b] = ['a', 'b'].map((branch) => history.merge('main', branch));
  return verdicts([a.conflicts, b.conflicts], history.merge(a.commit, b.commit).conflicts);
}

/** Reads a branch in a worktree of its own. */
function checkedOut(history, branch, { uncommitted }) {
  const root = tempFolder();
  history.git('worktree', 'add', '--detach', root, branch);
  if (uncommitted) bench.git(root, 'reset', 'HEAD~');
  const survey = new Survey(new Repository(findCheckout(root), 'project'));
  const snapshot = survey.snapshot({ ignore_changes: [] });
  const { files } = survey.compare(snapshot, []);
  return {
    report: { version: branch, target: 'main', base: snapshot.base, files },
    collisionsWith: ({ report }) => survey.compare(snapshot, [report]).collisions,
  };
}

/** As each of the two checkouts sees it. */
function ourVerdicts(history, uncommitted) {
  const [a, b] = [checkedOut(history, 'a', {}), checkedOut(history, 'b', { uncommitted })];
  const found = [a.collisionsWith(b), b.collisionsWith(a)];
  const numbersOf = (wanted) =>
    found.map((each) =>
      each
        .filter(({ kind, other }) => kind === wanted && (kind !== 'stale' || !other))
        .map(({ path }) => numberOf(path)),
    );
  expect(numbersOf('unknown')).toEqual([[], []]);
  return numbersOf('conflict').map((conflicts) => verdicts(numbersOf('stale'), conflicts));
}

describe.each(SHAPES)('in random histories, %s', (shape) => {
  it.each(range(2))('each file is foreseen as git merge-tree merges it (%i)', (round) => {
    const random = seededRandom(3847 + 1000 * SHAPES.indexOf(shape) + round);
    const history = new RandomHistory(bench, random, shape);
    const expected = gitsVerdicts(history);
    expect(new Set(expected).size).toBeGreaterThan(1);
    expect(ourVerdicts(history, round === 1)).toEqual([expected, expected]);
  });
});
