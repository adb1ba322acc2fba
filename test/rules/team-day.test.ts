import { judge } from '../../bench/team-day/judge.js';
import { Merges } from '../../bench/team-day/merges.js';
import { Workbench, write } from '../cli/workbench.js';

const PATH = 'src/a.ts';
const textWith = (first, last = 'c') => `${first}\nb\nb2\n${last}\n`;
const [ann, bob] = [{ at: 0 }, { at: 1 }];

/** Ann has landed a change of the first line. Bob's merge of his own `text` then met it, at second 9. */
async function judged(text, { warned = 'src/a.ts', heardAt = 5, ...more } = {}) {
  const bench = new Workbench();
  const root = bench.repository({ [PATH]: textWith('a') });
  const base = bench.git(root, 'rev-parse', 'HEAD').trim();
  write(root, { [PATH]: textWith('ann') });
  bench.git(root, 'commit', '--all', '-m', 'Change 1 on anns');
  const tasks = [{ number: 1 }, { number: 2 }];
  const workOf = (seat, branch, text) => ({
    ...{ seat, branch, task: tasks[seat.at] },
    versions: [{ path: PATH, text, base, at: 1 }],
  });
  const works = [workOf(ann, 'anns', textWith('ann')), workOf(bob, 'bobs', text)];
  const subject = `Your changes will conflict with those of ann (branch anns): ${warned} line 1`;
  const day = {
    ...{ tasks, works, edits: [], holds: [], claims: [], urgent: [] },
    names: new Map([['bob', bob]]),
    notices: () => [{ at: new Date(3).toISOString(), data: { id: 7, to: ['bob'], subject } }],
    heard: [{ seat: bob, text: '- #7 notice: "…"', at: heardAt }],
    conflicts: [{ work: works[1], path: PATH, at: 9, landed: `${base}..HEAD` }],
    ...more,
  };
  return judge(day, new Merges(root, bench.env));
}

describe('the judge of team-day', () => {
  it.each([
    ['in time', {}, 0],
    ['after the merge was begun', { heardAt: 10 }, 1],
    ['of another file', { warned: 'src/b.ts' }, 1],
  ])('weighs a warning that came %s', async (_, warning, unwarned) => {
    expect((await judged(textWith('bob'), warning)).unwarned).toHaveLength(unwarned);
  });

  it('finds a warning false if git would have merged', async () => {
    expect((await judged(textWith('bob'))).falseWarnings).toEqual([]);
    expect((await judged(textWith('a', 'bob'))).falseWarnings).toHaveLength(1);
  });

  it('finds a lost task, a double claim, unseen mail and an edit that nobody noticed', async () => {
    const task = {};
    const edit = { seat: bob, path: PATH, from: 2 };
    const found = await judged(textWith('bob'), {
      claims: [ann, bob].map((seat) => ({ seat, task, from: seat.at, until: 5 })),
      urgent: [{ seat: bob, subject: 'Fire' }],
      holds: [{ seat: ann, path: PATH, from: 1, until: 5 }],
      edits: [edit, { ...edit, doneAt: 3 }, { ...edit, doneAt: 6 }],
    });
    expect(found).toMatchObject({
      lost: [{ number: 2 }],
      doubleClaims: [{ seat: bob }],
      unseen: [{ subject: 'Fire' }],
      unnoticed: [{ doneAt: 3 }],
    });
  });
});
