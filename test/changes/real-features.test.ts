import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { compare } from '../../src/cli/changes/comparison.js';
import { Repository } from '../../src/cli/changes/repository.js';
import { Survey } from '../../src/cli/changes/survey.js';
import { findCheckout } from '../../src/cli/checkout/checkout.js';
import { Workbench, write } from '../cli/workbench.js';
import { range } from '../support/processes.js';

const { tasks } = JSON.parse(readFileSync('test/fixtures/merge-pairs.json', 'utf8'));
const bench = new Workbench();

/** Each task's files, in a folder of its own, with the feature of that number if it has one. */
function filesWith(number) {
  const entries = tasks.flatMap(({ features }, task) =>
    Object.values(features)
      .flat()
      .map(([file]) => file)
      .filter((file, at, all) => all.indexOf(file) === at)
      .map((file) => {
        const inFile = (hunks = []) => hunks.filter(([each]) => each === file);
        const ends = inFile(Object.values(features).flat()).map(
          ([, first, count]) => first + count,
        );
        const lines = inFile(features[number]).reduceRight(
          (text, [, first, removed, added, id]) =>
            text.toSpliced(first - 1, removed, ...range(added).map((at) => `new ${id}.${at}\n`)),
          range(Math.max(...ends) + 5).map((at) => `old ${task}.${file}.${at}\n`),
        );
        return [`${task}/${file}`, lines.join('')];
      }),
  );
  return Object.fromEntries(entries);
}

const tasksOf = (paths) => new Set(paths.map((path) => parseInt(path)));

it("foresees which pairs of CooperBench's features git cannot merge, and no others", () => {
  const root = bench.repository(filesWith());
  const survey = new Survey(new Repository(findCheckout(root), 'project'));
  const snapshots = {};
  for (const number of new Set(tasks.flatMap(({ features }) => Object.keys(features)))) {
    bench.git(root, 'switch', '--create', `feature-${number}`, 'main');
    write(root, filesWith(number));
    bench.git(root, 'commit', '--all', '-m', 'Feature');
    snapshots[number] = survey.snapshot({ ignore_changes: [] });
  }
  const verdicts = new Map();
  function verdictsOn([a, b]) {
    const merge = ['merge-tree', '--name-only', '--no-messages', `feature-${a}`, `feature-${b}`];
    const { stdout } = spawnSync('git', merge, { cwd: root, env: bench.env, encoding: 'utf8' });
    const { base, commits, files } = snapshots[b];
    const { collisions } = compare(survey.history, snapshots[a], [
      { version: 'b', target: 'main', base, commits, formerly: [], files },
    ]);
    return [stdout.trim().split('\n').slice(1), collisions.map(({ path }) => path)].map(tasksOf);
  }
  const counts = {};
  tasks.forEach(({ conflicts, clean }, task) => {
    for (const pair of [...conflicts, ...clean]) {
      if (!verdicts.has(`${pair}`)) verdicts.set(`${pair}`, verdictsOn(pair));
      const [gits, ours] = verdicts.get(`${pair}`).map((found) => found.has(task));
      const outcome = `${gits ? 'conflict' : 'clean'}, ${ours ? 'warned' : 'not warned'}`;
      counts[outcome] = (counts[outcome] ?? 0) + 1;
    }
  });
  expect(counts).toEqual({ 'conflict, warned': 495, 'clean, not warned': 151 });
});
