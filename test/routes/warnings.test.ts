import { ADVICE } from '../../src/protocol/advice.js';
import { eventually, range } from '../support/processes.js';
import { describeOnBothDatabases } from '../support/suites.js';
import { fileOf, hashOf, meeting, placeOf, report } from './reports.js';

const mailOf = async (project, name, status = 'all') =>
  (await project.inbox(name, { status, after_id: 0 })).messages;

const untilMail = (project, name, count = 1) =>
  eventually(async () => {
    const mail = await mailOf(project, name);
    return mail.length >= count && mail;
  });

/** Finds a conflict between two others, and waits for its notice. What was due before has been told by then. */
async function untilTold(project) {
  for (const agent_name of ['x', 'y']) await project.post('session/start', { agent_name });
  await report(project, 'y', meeting(await report(project, 'x')));
  await untilMail(project, 'y');
}

// Each waits seconds for its notices, so they wait together.
describeOnBothDatabases('a warning', (service) => {
  const newProject = () => service().newProject('api', 'web');

  it.concurrent('has all that came together, for each side, and is not repeated', async () => {
    const project = await newProject();
    const theirs = await report(project, 'api');
    await report(project, 'web', meeting(theirs));
    const both = meeting(theirs, 'conflict', ['a.ts', 'b.ts']);
    await report(project, 'web', both);
    await untilMail(project, 'web');
    await report(project, 'web', { files: [fileOf('a.ts', 2)], ...both });
    await untilTold(project);

    expect(await mailOf(project, 'web')).toMatchObject([
      {
        subject:
          'Your changes will conflict with those of api (branch api-branch): a.ts lines 3-4; b.ts lines 3-4',
        body_md: ADVICE.conflict,
      },
    ]);
    expect(await project.subjects('api')).toEqual([
      'Your changes will conflict with those of web (branch web-branch): a.ts line 7; b.ts line 7',
    ]);
  });

  it.concurrent('names and tells each agent of a shared checkout', async () => {
    const project = await newProject();
    await project.post('session/start', { agent_name: 'docs', ...placeOf('api') });
    await project.post('session/activity', { agent_name: 'docs', activity: 'working' });
    await report(project, 'web', meeting(await report(project, 'api')));
    expect(await untilMail(project, 'web')).toMatchObject([
      { subject: expect.stringMatching(/those of (api or docs|docs or api) /) },
    ]);
    expect(await project.subjects('docs')).toEqual(await project.subjects('api'));
  });

  it.concurrent(
    'is withdrawn when the conflict clears, and given again if it comes back',
    async () => {
      const project = await newProject();
      const theirs = await report(project, 'api');
      await report(project, 'web', meeting(theirs));
      await untilMail(project, 'api');
      await report(project, 'web', { compared: [theirs] });
      await eventually(async () => (await mailOf(project, 'api', 'open')).length === 0);
      await report(project, 'web', meeting(theirs));
      expect((await untilMail(project, 'api', 2)).map(({ withdrawn }) => withdrawn)).toEqual([
        true,
        undefined,
      ]);
    },
  );

  it.concurrent.each([
    ['a conflict that was undone at once', 'conflict', true],
    ['what cannot be compared, until that has lasted', 'unknown', false],
  ])('is not given of %s', async (_, kind, isUndone) => {
    const project = await newProject();
    const theirs = await report(project, 'api');
    await report(project, 'web', meeting(theirs, kind));
    if (isUndone) await report(project, 'web', { compared: [theirs] });
    await untilTold(project);
    expect([await project.subjects('api'), await project.subjects('web')]).toEqual([[], []]);
  });

  it.concurrent.each([
    [
      'its task',
      async (project) =>
        project.claim('api', { task_id: (await project.createTask('web', 'Refunds')).id }),
      /It is doing:\s+- .*`Refunds`/,
    ],
    [
      'the reason of its reservation',
      async (project) => {
        await project.reserve('api', 'other.ts', { reason: 'Typos' });
        await project.reserve('api', 'a.ts', { reason: 'Rounding', exclusive: false });
      },
      /It is doing: `Rounding`/,
    ],
    [
      'that its session is over',
      (project) => project.post('session/end', { agent_name: 'api' }),
      /Its session is over/,
    ],
  ])('says of the other %s', async (_, prepare, words) => {
    const project = await newProject();
    const theirs = await report(project, 'api');
    await prepare(project);
    await report(project, 'web', meeting(theirs));
    expect((await untilMail(project, 'web'))[0].body_md).toMatch(words);
  });

  const [base, head] = [hashOf(0), hashOf(7)];
  const diff = `git diff ${base} ${head} -- :/a.ts`;
  it.concurrent.each([
    ['pushed', { pushed: true }, [`git fetch origin ${head}; ${diff}`]],
    ['in this clone', { clone: hashOf(2) }, [diff]],
    ['on its machine alone', {}, []],
    ['not committed', { pushed: true, uncommitted: ['a.ts'] }, []],
  ])(
    'gives the command, if there is one, that shows a change which is %s',
    async (_, more, commands) => {
      const project = await newProject();
      const theirs = await report(project, 'api', { head, ...more });
      await report(project, 'web', { clone: hashOf(2), ...meeting(theirs) });
      const [{ body_md }] = await untilMail(project, 'web');
      expect(body_md.match(/(?<=`)git [^`]*/g) ?? []).toEqual(commands);
    },
  );

  it.concurrent(
    'is given of a third branch in other lines of a file, and stands for a fourth',
    async () => {
      const names = ['one', 'two', 'three', 'four'];
      const project = await service().newProject('web', ...names);
      const version = await report(project, 'web');
      for (const [at, name] of names.entries()) {
        const other = { version, path: 'a.ts', lines: [[at * 10, at * 10]] };
        const collisions = [{ kind: 'conflict', path: 'a.ts', lines: [[1, 1]], other }];
        await report(project, name, { compared: [version], collisions });
        await untilMail(project, name);
      }
      for (const name of names.slice(0, 3)) await report(project, name, { files: [] });
      await eventually(async () => (await mailOf(project, 'web', 'open')).length < 3);
      await untilTold(project);
      expect(await mailOf(project, 'web', 'open')).toMatchObject([
        { subject: expect.stringContaining('3 or more other branches: a.ts line 20') },
      ]);
    },
  );

  it.concurrent('is one for each agent about a file that everyone changes', async () => {
    const names = range(8).map((at) => `agent${at}`);
    const project = await service().newProject(...names);
    const versions = [];
    // On a busy machine, the first might else be told before there is a crowd.
    for (const name of names) versions.push(await report(project, name));
    const meetAll = (name, at) => report(project, name, meeting(versions.toSpliced(at, 1)));
    await Promise.all(names.slice(0, 4).map(meetAll));
    for (const name of names) await untilMail(project, name);
    await Promise.all(names.map(meetAll));
    await untilTold(project);
    for (const name of names)
      expect(await project.subjects(name)).toEqual([
        expect.stringMatching(/\d or more other branches: a.ts/),
      ]);
  });
});
