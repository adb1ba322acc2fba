import { judge, LAG_MS } from '../../bench/team-day/judge.js';
import { MainBranch } from '../../bench/team-day/main-branch.js';
import { Merges } from '../../bench/team-day/merges.js';
import { planFor } from '../../bench/team-day/plan.js';
import { firstFiles } from '../../bench/team-day/repository.js';
import { targetsOf } from '../../bench/team-day/targets.js';
import { Workbench, write } from '../cli/workbench.js';

const PATH = 'src/a.ts';
const textWith = (first, last = 'e') => `${first}\nb\nc\nd\n${last}\n`;
const [ann, bob] = [{ at: 0 }, { at: 1 }];
const [WARNED_AT, MERGED_AT] = [3 * LAG_MS, 4 * LAG_MS];
const WITH_ANN = 'Your changes will conflict with those of ann (branch anns)';

const bench = new Workbench();
const root = bench.repository({ [PATH]: textWith('a') });
const base = bench.git(root, 'rev-parse', 'HEAD').trim();
write(root, { [PATH]: textWith('ann') });
bench.git(root, 'commit', '--all', '-m', 'Change 1 on anns');
const versionOf = (seat, text, at = 1) => ({
  seat,
  branch: seat === ann ? 'anns' : 'bobs',
  at,
  base,
  texts: { [PATH]: text },
});

/** Ann and Bob have both changed the first line. Bob is warned, Ann lands, and Bob's merge then stops there. */
async function judged({
  subjects = [`${WITH_ANN}: ${PATH} line 1`],
  heardAt = WARNED_AT + 1,
  later = [],
  ...more
} = {}) {
  const day = {
    seatsByName: new Map([['bob', bob]]),
    versions: [versionOf(ann, textWith('ann')), versionOf(bob, textWith('bob')), ...later],
    heard: subjects.map((_, id) => ({ seat: bob, text: `- #${id} notice: "…"`, at: heardAt })),
    conflicts: [{ branch: 'bobs', path: PATH, at: MERGED_AT, landed: `${base}..HEAD` }],
    main: { tips: [{ commit: base, at: 0 }] },
    ...more,
  };
  const at = new Date(WARNED_AT).toISOString();
  const notices = subjects.map((subject, id) => ({ at, data: { id, to: ['bob'], subject } }));
  const { unwarned, falseWarnings } = await judge(day, notices, new Merges(root, bench.env));
  return { unwarned: unwarned.length, false: falseWarnings.length };
}

describe('the judge of warnings', () => {
  const stale = [`origin/main has changed lines that you are changing: ${PATH} line 1`];
  const [TRUE, LATE, FALSE] = [
    { unwarned: 0, false: 0 },
    { unwarned: 1, false: 0 },
    { unwarned: 1, false: 1 },
  ];

  it.each([
    ['in time', {}, TRUE],
    [
      "of the target's change",
      { subjects: stale, main: { tips: [{ commit: 'HEAD', at: 2 }] } },
      TRUE,
    ],
    [
      'that is true of a branch which its reader has set aside, too',
      {
        versions: [
          versionOf(ann, textWith('ann')),
          { ...versionOf(bob, textWith('bob')), branch: 'earlier' },
          versionOf(bob, textWith('bob')),
        ],
      },
      TRUE,
    ],
    ['of a change that the target does not have yet', { subjects: stale }, FALSE],
    ['shown after the merge was begun', { heardAt: MERGED_AT + 1 }, LATE],
    ['never shown', { heard: [] }, LATE],
    ['of another file', { subjects: [`${WITH_ANN}: src/b.ts line 1`] }, FALSE],
    [
      'of another branch',
      { subjects: [`${WITH_ANN.replace('anns', 'cats')}: ${PATH} line 1`] },
      FALSE,
    ],
    ['of lines that do not exist', { subjects: [`${WITH_ANN}: ${PATH} lines 900-910`] }, FALSE],
    ['of all lines and more', { subjects: [`${WITH_ANN}: ${PATH} lines 1-9999`] }, FALSE],
    ['of lines that merge', { subjects: [`${WITH_ANN}: ${PATH} lines 1, 4`] }, FALSE],
    [
      'of a crowd where there is one branch',
      {
        subjects: [
          `Your changes will conflict with those of 3 or more other branches: ${PATH} line 1`,
        ],
      },
      FALSE,
    ],
    [
      'of a conflict that its reader has undone',
      { later: [versionOf(bob, textWith('a', 'bob'), 2)] },
      FALSE,
    ],
    [
      'of a conflict that the other has undone',
      { later: [versionOf(ann, textWith('a', 'ann'), 2)] },
      FALSE,
    ],
    [
      'of a conflict that was undone a moment before',
      { later: [versionOf(bob, textWith('a'), WARNED_AT - 1)] },
      TRUE,
    ],
  ])('weighs a warning %s', async (_, story, verdict) => {
    expect(await judged(story)).toEqual(verdict);
  });

  it('merges from all the bases, as git does', async () => {
    const repository = bench.repository({ [PATH]: 'a\n' });
    const git = (...args) => bench.git(repository, ...args).trim();
    const commit = (text, ...parents) => {
      write(repository, { [PATH]: text });
      git('add', PATH);
      const options = parents.flatMap((parent) => ['-p', parent]);
      return git('commit-tree', ...options, '-m', 'Change', git('write-tree'));
    };
    const [ann, main] = [commit('a\nann\n', 'HEAD'), commit('a\nmain\n', 'HEAD')];
    const text = 'a\nmain\nann\n';
    const version = { path: PATH, text, base: main, head: commit(text, main, ann) };
    const linesWith = (landed) =>
      new Merges(repository, bench.env).withTip(version, commit(landed, ann, main));
    expect(await linesWith(text)).toEqual([]);
    expect(await linesWith('a\nann\nmain\n')).not.toEqual([]);
  });

  it('takes no flood of "also changed by" for a warning', async () => {
    const vague = `Also changed by ann (branch anns), in lines that cannot be compared with yours: ${PATH}`;
    expect(await judged({ subjects: Array(20).fill(vague) })).toEqual(LATE);
  });

  it('fails when git does, and finds no conflict in that', async () => {
    const later = [{ ...versionOf(bob, textWith('a', 'bob'), 2), base: 'f'.repeat(40) }];
    await expect(judged({ later })).rejects.toThrow('git merge-base');
    await expect(judged({ later: [versionOf(bob, 'binary\0', 2)] })).rejects.toThrow(
      'git merge-file',
    );
  });
});

test('main is judged by its own files, at every commit that it has stood at', async () => {
  const { tasks } = planFor(3, 2, 1);
  const repository = bench.repository(firstFiles(1, 0, '/dev/null'));
  const main = new MainBranch(
    `${repository}/.git`,
    { ...bench.env, PATH: process.env.PATH },
    tasks,
  );
  const marks = tasks.flatMap(({ edits, rework }) => [...edits, rework ?? []].flat());
  const lines = marks.map(({ mark }) => `export const ${mark} = helper0_new;\n`);
  for (const files of [
    { 'src/new/a.ts': lines.join('') },
    { 'src/helpers/helper0.ts': 'export const helper0_new = 0;\n' },
    { 'src/new/b.ts': '<<<<<<< HEAD\n' },
    { 'src/new/a.ts': lines.slice(1).join(''), 'src/new/b.ts': '' },
  ]) {
    write(repository, files);
    bench.git(repository, 'add', '.');
    bench.git(repository, 'commit', '-m', 'Next');
  }
  await main.catchUp();
  expect(main.tips.map(({ isGreen, landed }) => [isGreen, landed])).toEqual([
    [true, []],
    [false, [0, 1]],
    [true, [0, 1]],
    [false, [0, 1]],
    [true, [1]],
  ]);
  expect(main.redSeconds).toBeGreaterThanOrEqual(2);
  expect(main.isComplete).toBe(false);
});

describe('the targets', () => {
  const clean = {
    minutes: 10,
    redSeconds: 0,
    personSteps: 0,
    unwarned: 0,
    targetConflicts: 9,
    falseWarnings: 0,
    warnings: 9,
  };
  it.each([
    [{}, []],
    [{ minutes: 10.1 }, ['careful git', 'hasty git']],
    [{ redSeconds: 1 }, ['main was red']],
    [{ personSteps: 1 }, ['a person']],
    [{ unwarned: 1, falseWarnings: 1 }, ['unwarned', 'bear out']],
  ])('with %j miss %j', (ours, missed) => {
    const cases = [
      {
        agents: 3,
        check: 'long',
        careful: { minutes: 20 },
        hasty: { minutes: 8 },
        ours: { ...clean, ...ours },
      },
    ];
    expect(
      targetsOf(cases)
        .filter(({ isMet }) => !isMet)
        .map(({ measure }) => measure),
    ).toEqual(missed.map((words) => expect.stringContaining(words)));
  });
});
