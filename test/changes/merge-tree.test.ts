import { compare } from '../../src/cli/changes/comparison.js';
import { Repository } from '../../src/cli/changes/repository.js';
import { Survey } from '../../src/cli/changes/survey.js';
import { findCheckout } from '../../src/cli/checkout/checkout.js';
import { Workbench, write } from '../cli/workbench.js';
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

function gitsVerdicts(history, shape) {
  // Work that has landed whole is over, whatever main has done to its lines since.
  const branches = [shape === 'stacked and squashed' ? 'main~' : 'a', 'b'];
  const [a, b] = branches.map((branch) => history.merge('main', branch));
  return verdicts([a.conflicts, b.conflicts], history.merge(a.commit, b.commit).conflicts);
}

/** Reads a branch in a worktree of its own. */
function checkedOut(history, branch, { uncommitted }) {
  const root = tempFolder();
  history.git('worktree', 'add', '--detach', root, branch);
  if (uncommitted) bench.git(root, 'reset', 'HEAD~');
  const survey = new Survey(new Repository(findCheckout(root), 'project'));
  const snapshot = survey.snapshot({ ignore_changes: [] });
  const { files, collisions } = compare(survey.history, snapshot, []);
  return {
    collisions,
    report: {
      version: branch,
      target: 'main',
      base: snapshot.base,
      commits: snapshot.commits,
      formerly: [],
      files,
    },
    collisionsWith: ({ report }) => compare(survey.history, snapshot, [report]).collisions,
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

function expectAsGit(history, expected, uncommitted) {
  expect(new Set(expected).size).toBeGreaterThan(1);
  for (const ours of ourVerdicts(history, uncommitted)) {
    const wrong = NUMBERS.filter((number) => ours[number] !== expected[number]);
    expect(wrong.map((number) => `#${number} is ${expected[number]}, not ${ours[number]}`)).toEqual(
      [],
    );
  }
}

describe.each(SHAPES)('in random histories, %s', (shape) => {
  it.each(range(2))('each file is foreseen as git merge-tree merges it (%i)', (round) => {
    const random = seededRandom(3847 + 1000 * SHAPES.indexOf(shape) + round);
    const history = new RandomHistory(bench, random, shape);
    expectAsGit(history, gitsVerdicts(history, shape), round === 1);
  });
});

/** Release notes: the same few lines again and again, so that a change can lie in several places. */
function notesFrom({ below, pick }) {
  const section = (name, state) => [`Release ${name}`, '=======', '', state, '', ''];
  const past = range(100).flatMap((at) => section(at, `Out on day ${at}`));
  // Git can cut a common end in blocks of 1,024 bytes, and then sees the rest differently.
  const end = past.join('\n').slice(0, 1024 * (1 + below(2)) - below(3));
  const top = section('now', 'Pending');
  const changed = () => [
    ...pick([[], section('next', 'Pending')]),
    ...top.toSpliced(
      3 + below(4),
      0,
      ...pick([[], [`* Entry ${below(9)}`], [`* Entry ${below(9)}`, '']]),
    ),
  ];
  return [top, changed(), changed()].map((lines) => `${lines.join('\n')}\n${end}`);
}

it('long files whose lines repeat are foreseen as git merge-tree merges them', () => {
  const random = seededRandom(3847);
  const history = new RandomHistory(bench, random, 'one base');
  const versions = NUMBERS.map(() => notesFrom(random));
  ['main', 'a', 'b'].forEach((branch, at) => {
    history.git('switch', '--force-create', branch, 'main');
    write(
      history.root,
      Object.fromEntries(versions.map((texts, number) => [`notes/#${number}`, texts[at]])),
    );
    history.git('add', '--all');
    history.git('commit', '-m', 'Notes');
  });
  expectAsGit(history, gitsVerdicts(history), false);
});

it.each([
  ['ours', ['a']],
  ['theirs', ['a']],
  ['theirs', ['a', 'c']],
])(
  'a branch that took %s in merging %j, which have landed since, is stale as git merge-tree has it',
  (side, merged) => {
    const history = new RandomHistory(bench, seededRandom(3847), 'different bases');
    history.git('branch', 'c', 'main~2');
    history.commitOn('c', 0.3);
    for (const branch of merged) history.mergeInto('b', branch, side);
    for (const branch of merged) history.mergeInto('main', branch, 'theirs');
    history.commitOn('b', 0.3);
    history.commitOn('main', 0.3);
    const bases = history.git('merge-base', '--all', 'main', 'b').split('\n');
    expect(bases).toHaveLength(merged.length + 1);
    const objects = history.git('count-objects');
    const { collisions } = checkedOut(history, 'b', { uncommitted: true });
    expect(history.git('count-objects')).toBe(objects);
    expect(new Set(collisions.map(({ path }) => numberOf(path)))).toEqual(
      new Set(history.merge('main', 'b').conflicts),
    );
  },
);
