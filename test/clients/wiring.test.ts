import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeReleasedFiles } from '../cli/released-files.js';
import { write } from '../cli/workbench.js';
import { sharedService, startService } from '../support/service.js';
import { BRIEFED, CLIENTS, DENIED, Stage, timesIn } from './stage.js';

const TOKEN = 'scratch-token';

const service = sharedService();
let guarded;
beforeAll(async () => (guarded = await startService({ ADMIN_TOKEN: TOKEN })));

/** The session is told its name once, reserves unasked, and is denied the held file once. */
async function expectProtected(stage, options) {
  const { driver, project } = stage;
  const session = await stage.run(
    [stage.edit('held'), driver.tool('reserve_files', { paths: ['src/mine.txt'] })],
    options,
  );
  expect([BRIEFED, DENIED].map((words) => timesIn(session.seen, words))).toEqual([1, 1]);
  expect(stage.textOf('held')).toBe('old');
  const [granted] = (await project.events('reservation.granted')).slice(-1);
  expect(granted.data.reservation).toMatchObject({
    agent_name: session.name,
    path: 'src/mine.txt',
  });
}

describe.each(CLIENTS)('%s', (client) => {
  it('is protected in a subfolder after init, or init and doctor say that it is not', async () => {
    const stage = await Stage.of(client, service);
    await stage.init(client);
    if (client !== 'gemini') return expectProtected(stage, { folder: 'src' });
    expect((await stage.run([], { folder: 'src' })).seen).not.toContain(BRIEFED);
    const { stdout } = await stage.bench.cli(join(stage.root, 'src'), 'doctor');
    expect(stdout).toMatch(/gemini +problem .*init --user gemini/);
  });

  it("is protected by the user's install in a subfolder of a wired checkout, and untouched elsewhere", async () => {
    const stage = await Stage.of(client, service);
    await stage.bench.ok(stage.root, ['init', '--user', client]);
    const elsewhere = await stage.run([stage.edit('left')]);
    expect(elsewhere.seen).not.toMatch(new RegExp(`${BRIEFED}|Reserve files before you edit`));
    expect(stage.textOf('left')).toBe('new');
    expect((await service.get('projects')).projects.map(({ name }) => name)).not.toContain(
      stage.root,
    );

    write(stage.root, { '.agent-mail.json': JSON.stringify({ repo: stage.project.path }) });
    const { seen } = await stage.run([stage.edit('right')]);
    expect([BRIEFED, 'does not join'].map((words) => timesIn(seen, words))).toEqual([0, 1]);

    // This gives the checkout no hooks of the client that is tried.
    await stage.init('cursor');
    await expectProtected(stage, { folder: 'src' });
  });

  it('acts once on each event, with every client wired up for the checkout and for the user', async () => {
    const stage = await Stage.of(client, service);
    await stage.bench.ok(stage.root, ['init', '--user', ...CLIENTS, 'vscode']);
    await stage.init(...CLIENTS, 'vscode');
    await expectProtected(stage);
    expect(await stage.agents()).toMatchObject([{ program: stage.driver.program }]);
  });

  it('reaches a service that needs a token', async () => {
    const stage = await Stage.of(client, guarded);
    await stage.init(client);
    await expectProtected(stage, { env: { AGENT_MAIL_TOKEN: TOKEN } });
  });

  it('does not force a release unasked', async () => {
    const stage = await Stage.of(client, service);
    await stage.init(client);
    const force = stage.driver.tool('force_release_files', {
      reservation_ids: [1],
      reason: 'Mine',
    });
    const session = await stage.run([stage.driver.tool('list_reservations', {}), force]);
    expect(session.seen).toContain('Refactoring');
    expect(await stage.project.reservations()).toEqual(['peer src/held.txt']);
  });

  it('does not block a teammate who has no agent-mail', async () => {
    const stage = await Stage.of(client, service);
    await stage.init(...CLIENTS, 'vscode');
    rmSync(join(stage.bench.bin, 'agent-mail'));
    const { seen, shown } = await stage.run([
      stage.edit('held'),
      stage.driver.shell('git commit -qam Mine'),
    ]);
    // Gemini CLI shows only its person, and Copilot CLI its agent only at the commit.
    expect(seen + (client === 'gemini' ? shown : '')).toMatch(
      /not checked against|agent-mail: command not found/,
    );
    expect(stage.bench.git(stage.root, 'show', 'HEAD:src/held.txt')).toBe('new\n');
  });
});

it.each(CLIENTS)('%s is protected by the files that 1.1.0 wrote', async (client) => {
  const stage = await Stage.of(client, service);
  writeReleasedFiles(2, stage.root, stage.project.path);
  const session = await stage.run([stage.edit('held')]);
  expect([BRIEFED, DENIED].map((words) => timesIn(session.seen, words))).toEqual([1, 1]);
  expect(stage.textOf('held')).toBe('old');
});
