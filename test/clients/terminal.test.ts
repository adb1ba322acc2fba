import { freePort } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { CLIENTS, Stage } from './stage.js';
import { terminals } from './terminal.js';

const withTerminal = process.env.TERMINAL_TESTS ? describe : describe.skip;

withTerminal('in a terminal (set TERMINAL_TESTS=1; needs tmux)', () => {
  const service = sharedService();
  const open = terminals();

  it.each(CLIENTS)('%s keeps its name, mail and reservations through /clear', async (client) => {
    const stage = await Stage.of(client, service);
    const { driver, project } = stage;
    await stage.init(client);
    const terminal = await open(stage);
    const { name } = await terminal.ask(driver.tool('reserve_files', { paths: ['src/mine.txt'] }));
    await project.send('peer', name, { subject: 'Still open' });

    await terminal.type('/clear');
    await terminal.ready();
    const after = await terminal.ask(
      driver.tool('start_session', {}),
      driver.tool('reserve_files', { paths: ['src/left.txt'] }),
      driver.shell('agent-mail reserve src/right.txt'),
      stage.edit('mine'),
    );
    expect(after.name).toBe(name);
    expect(after.seen).toMatch(/Open mail .*\n.*"Still open"/);
    expect(after.seen).not.toContain('active in another session');
    expect(stage.textOf('mine')).toBe('new');
    expect(await project.reservations({ agent_name: name })).toHaveLength(3);
    expect(await stage.agents()).toHaveLength(1);
  });

  it("gives two Codex sessions a name each, though they share the first one's variables", async () => {
    const stage = await Stage.of('codex', service);
    const { tool, shell } = stage.driver;
    await stage.init('codex');
    const first = await open(stage, { AGENT_MAIL_AGENT: 'one' });
    await first.ask(tool('reserve_files', { paths: ['src/mine.txt'] }));
    const second = await open(stage, { AGENT_MAIL_AGENT: 'two' });
    const { name } = await second.ask(
      tool('reserve_files', { paths: ['src/left.txt'] }),
      shell('agent-mail reserve src/right.txt'),
      stage.edit('mine'),
    );
    expect(name).toBe('one-2');
    expect(second.screen).toContain('so this one is one-2');
    expect(await stage.project.reservations({ agent_name: name })).toHaveLength(2);
    expect(stage.textOf('mine')).toBe('old');
  });

  it.each(CLIENTS)('%s shows its person an outage', async (client) => {
    const stage = await Stage.of(client, service, `http://127.0.0.1:${await freePort()}`);
    await stage.init(client);
    const terminal = await open(stage);
    await terminal.ask();
    expect(terminal.screen).toMatch(/ECONNREFUSED/);
  });

  it("keeps opencode going for urgent mail, with no peer's words in the prompt", async () => {
    const stage = await Stage.of('opencode', service);
    await stage.init('opencode');
    const terminal = await open(stage);
    const urgent = { subject: 'Before you go', importance: 'urgent' };
    const session = await terminal.ask(({ name }) => stage.project.send('peer', name, urgent));
    await terminal.until(() => session.seen.includes('"Before you go"'));
    expect(terminal.screen).toContain('mail is still open');
    expect(terminal.screen).not.toContain('Before you go');
  });
});
