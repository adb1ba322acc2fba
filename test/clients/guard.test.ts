import { write } from '../cli/workbench.js';
import { freePort } from '../support/processes.js';
import { sharedService, startService } from '../support/service.js';
import { CLIENTS, DENIED, Stage, timesIn } from './stage.js';

const service = sharedService();

describe.each(CLIENTS)('%s', (client) => {
  it('runs no shell command that overwrites, discards, commits or reverts a held file', async () => {
    const stage = await Stage.of(client, service);
    const { bench, root, driver } = stage;
    await stage.init(client);
    await bench.commit(root, 'src/held.txt', { AGENT_MAIL_AGENT: 'peer' });
    const head = bench.git(root, 'rev-parse', 'HEAD');
    const session = await stage.run([
      driver.shell('git revert --no-edit HEAD'),
      () => write(root, { 'src/held.txt': 'An hour of work\n' }),
      driver.shell('cd src && echo mine > held.txt'),
      driver.shell('git checkout -- src/held.txt'),
      driver.shell('git add -A && git commit --no-verify -m Mine'),
      // Longer than a pipe holds.
      driver.shell(`rm src/held.txt # ${'long '.repeat(20_000)}`),
      driver.shell('echo new > src/mine.txt'),
    ]);
    expect(timesIn(session.seen, 'src/held.txt is held by peer')).toBe(5);
    expect([stage.textOf('held'), stage.textOf('mine')]).toEqual(['An hour of work', 'new']);
    expect(bench.git(root, 'rev-parse', 'HEAD')).toBe(head);
  });

  it('says an outage once, and its end', async () => {
    const PORT = await freePort();
    const stage = await Stage.of(client, service, `http://127.0.0.1:${PORT}`);
    await stage.init(client);
    let back;
    const session = await stage.run([
      stage.edit('left'),
      stage.driver.shell('true'),
      async () => {
        back = await startService({ PORT });
        await back.in(stage.project.path).post('session/start', { agent_name: 'peer' });
        await back.in(stage.project.path).reserve('peer', 'src/held.txt');
      },
      stage.driver.shell('true'),
      stage.edit('held'),
    ]);
    await back.program.stop();
    const said = ['are not checked against reservations', 'edits are checked again'];
    expect([...said, DENIED].map((words) => timesIn(session.seen, words))).toEqual([1, 1, 1]);
    expect([stage.textOf('left'), stage.textOf('held')]).toEqual(['new', 'old']);
    // `codex exec` shows no hook's message; its terminal does.
    if (client !== 'codex') for (const words of said) expect(session.shown).toContain(words);
  });
});
