import { eventually } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { Stage, timesIn } from './stage.js';

const service = sharedService();

it.each([
  ['claude', 'codex'],
  ['gemini', 'opencode'],
  ['copilot', 'claude'],
])('warns %s and %s of their conflict, though neither reserves', async (first, second) => {
  const one = await Stage.of(first, service);
  await one.init(first, second);
  const two = await one.joinedBy(second);
  one.bench.git(one.root, 'switch', '--create', 'left');
  two.bench.git(two.root, 'switch', '--create', 'right');
  const { project } = one;
  const untilTold = ({ name }) =>
    eventually(
      async () => (await project.inbox(name, { peek: true })).messages.length > 0,
      120_000,
    );
  const work = (stage, change) =>
    stage.run([change, untilTold, stage.driver.shell('true'), stage.driver.shell('true')]);

  const [left, right] = await Promise.all([
    work(one, one.edit('mine')),
    work(two, two.driver.shell('echo other > src/mine.txt')),
  ]);

  for (const [own, other, branch] of [
    [left, right, 'right'],
    [right, left, 'left'],
  ]) {
    expect(own.seen).toMatch(new RegExp(`notice: .*${other.name}.*${branch}.*src/mine.txt`));
    expect(timesIn(own.seen, 'notice: ')).toBe(1);
  }
  expect([one.textOf('mine'), two.textOf('mine')]).toEqual(['new', 'other']);
  expect((await project.get('files/history')).stretches).toMatchObject([{ agent_name: 'peer' }]);
  // The sessions have ended, and their work is still unmerged.
  expect((await project.get('changes', { agent_name: left.name })).collisions).toMatchObject([
    { kind: 'conflict' },
  ]);
});
