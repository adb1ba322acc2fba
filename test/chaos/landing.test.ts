import fc from 'fast-check';
import { landingTeam, outcomeOf } from '../cli/landing-team.js';
import { startPostgres } from '../support/postgres.js';
import { eventually, range, sleep } from '../support/processes.js';
import { dataFolder, startService } from '../support/service.js';
import { describeOnPostgres } from '../support/suites.js';

const [NAMES, ROUNDS] = [['ann', 'bob', 'cat', 'dan'], 4];
const KINDS = ['sound', 'sound', 'sound', 'broken', 'rival', 'killed'];

const planOf = (seed) =>
  fc.sample(
    fc.noBias(
      fc.record({ kind: fc.constantFrom(...KINDS), pauseMs: fc.nat(1500), killMs: fc.nat(2500) }),
    ),
    { seed, numRuns: NAMES.length * ROUNDS },
  );

/** Rivals all begin at the first commit and add the same file, so only one of them can land. */
const filesOf = (kind, branch) => ({
  [`work/${branch}`]: branch,
  ...(kind === 'broken' && { [`uses/${branch}`]: 'nothing\n' }),
  ...(kind === 'rival' && { contested: branch }),
});

async function landAtRandom(storage, land_by, seed) {
  let service = await startService(storage);
  const team = await landingTeam(service, [...NAMES, 'outsider'], {
    seconds: 0.5,
    settings: { land_by },
  });
  const { origin, outsider, project } = team;
  const first = origin.git('rev-parse', 'main');
  const plan = planOf(seed).map((each, at) => ({
    ...each,
    branch: `${each.kind}-${at}`,
    name: NAMES[at % NAMES.length],
  }));
  expect(new Set(plan.map(({ kind }) => kind))).toEqual(new Set(KINDS));

  async function work(name) {
    const clone = team[name];
    for (const step of plan.filter((each) => each.name === name)) {
      clone.git('switch', '--detach', first);
      clone.commit(filesOf(step.kind, step.branch), step.branch);
      await sleep(step.pauseMs);
      if (step.kind === 'killed') {
        const victim = clone.launch('land');
        await sleep(500 + step.killMs);
        await victim.stop('SIGKILL');
      }
      // Exit 3 says that the service was down before the landing had joined.
      do Object.assign(step, await outcomeOf(clone.launch('land')));
      while (step.code === 3);
    }
  }

  const outside = [];
  const untilEnded = (count) =>
    eventually(() => plan.filter(({ code }) => code < 3).length >= count, 300_000);
  async function pushFromOutside(count) {
    await untilEnded(count);
    await eventually(async () => {
      outsider.git('fetch');
      outsider.git('reset', '--hard', 'origin/main');
      outside.push(outsider.commit({ [`outside/${count}`]: 'Pushed' }));
      return (await outsider.bench.shell(outsider.root, 'git push')).code === 0;
    });
  }
  async function disturb() {
    await pushFromOutside(2);
    await untilEnded(5);
    await team.untilInLine(2);
    await service.program.stop('SIGKILL');
    service = await startService({ ...storage, PORT: service.port });
    await pushFromOutside(9);
  }
  await Promise.all([...NAMES.map(work), disturb()]);

  const rivals = plan.filter(({ kind, code }) => kind === 'rival' && code === 0);
  const mustLand = (step) => step.kind === 'sound' || step.kind === 'killed' || step === rivals[0];
  const timesAdded = (file) =>
    origin
      .git('log', '--first-parent', '-m', '--format=%H', '--no-patch', 'main', '--', file)
      .split('\n')
      .filter(Boolean).length;
  expect(rivals).toHaveLength(1);
  expect(
    plan.map(({ branch, code, output }) => [branch, code, timesAdded(`work/${branch}`), output]),
  ).toEqual(
    plan.map((step) => [
      step.branch,
      ...(mustLand(step) ? [0, 1] : [1, 0]),
      expect.stringMatching(
        mustLand(step) ? /has landed|has had all of/ : /conflicts|undefined: nothing/,
      ),
    ]),
  );
  expect(team.unchecked().filter((commit) => !outside.includes(commit))).toEqual([]);
  expect([team.onMain().filter((path) => path.startsWith('outside/')).length, team.refs()]).toEqual(
    [2, ['refs/heads/main']],
  );
  expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
}

const SEEDS = range(Number(process.env.TEST_LANDING_SEEDS ?? 1));

it.each(SEEDS)(
  'lands every sound branch once and no other, on the embedded database (%i)',
  (seed) => landAtRandom({ DATA_DIR: dataFolder() }, 'merge', 1 + 2 * seed),
  400_000,
);

describeOnPostgres('random landings by rebase', () => {
  it.each(SEEDS)(
    'land every sound branch once and no other (%i)',
    async (seed) =>
      landAtRandom({ DATABASE_URL: (await startPostgres()).url }, 'rebase', 2 + 2 * seed),
    400_000,
  );
});
