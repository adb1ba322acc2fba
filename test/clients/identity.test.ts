import { hostname } from 'node:os';
import { TOOLS } from '../cli/coding-tools.js';
import { read, write } from '../cli/workbench.js';
import { eventually } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { CLIENTS, DENIED, Stage, timesIn } from './stage.js';

const service = sharedService();

describe.each(CLIENTS)('%s', (client) => {
  let stage;
  let tool;
  let shell;
  let project;
  beforeEach(async () => {
    stage = await Stage.of(client, service);
    await stage.init(client);
    ({
      project,
      driver: { tool, shell },
    } = stage);
  });

  it('has one name in hooks, MCP, the shell and git, and never types it', async () => {
    let held;
    const session = await stage.run([
      tool('start_session', {}),
      tool('reserve_files', { paths: ['src/mine.txt'] }),
      shell('agent-mail reserve src/left.txt'),
      stage.edit('mine'),
      ({ name }) => project.send('peer', name, { subject: 'Meanwhile' }),
      shell('git commit -qm Mine src/mine.txt'),
      async ({ name }) => (held = await project.reservations({ agent_name: name })),
      ({ name }) => project.send('peer', name, { subject: 'Before you go', importance: 'urgent' }),
    ]);
    const { name } = session;
    expect(held).toEqual([`${name} src/left.txt`, `${name} src/mine.txt`]);
    expect(stage.bench.git(stage.root, 'show', 'HEAD:src/mine.txt')).toBe('new\n');
    expect(session.seen).toMatch(/new mail for .*\n.*"Meanwhile"/);
    // `opencode run` exits as soon as the model stops.
    if (client !== 'opencode')
      expect(session.seen).toMatch(/still open, urgent.*\n.*"Before you go"/);
    expect(await stage.agents()).toMatchObject([
      { agent_name: name, status: 'ended', host: hostname(), checkout: stage.root, branch: 'main' },
    ]);
    expect(await project.reservations()).toEqual(['peer src/held.txt']);
  });

  // opencode has a plugin, and no list of hooks.
  if (client !== 'opencode')
    it('keeps its name in a tool that no hook came before', async () => {
      const { file, events } = TOOLS[client];
      const settings = JSON.parse(read(stage.root, file));
      delete settings.hooks[events[1]];
      write(stage.root, { [file]: JSON.stringify(settings) });
      let held;
      const session = await stage.run([
        tool('reserve_files', { paths: ['src/mine.txt'] }),
        async ({ name }) => (held = await project.reservations({ agent_name: name })),
      ]);
      expect(held).toEqual([`${session.name} src/mine.txt`]);
    });

  it('tells a subagent the name, and keeps the mail for the agent', async () => {
    const helper = stage.subagent(
      async () =>
        project.send('peer', (await stage.agents())[0].agent_name, { subject: 'For the lead' }),
      tool('reserve_files', { paths: ['src/mine.txt'] }),
      tool('ack_message', { message_id: 1 }),
      stage.edit('mine'),
    );
    const session = await stage.run([helper.start]);
    expect(helper.everSeen).toContain(`you work for the agent ${session.name}`);
    expect(helper.seen).not.toContain('For the lead');
    expect(helper.seen).toContain('whose subagent you are');
    expect(stage.textOf('mine')).toBe('new');
    expect(session.seen).toMatch(/new mail for .*\n.*"For the lead"/);
    expect(await stage.agents()).toHaveLength(1);
  });

  it("keeps subagents with names of their own off each other's files, and ends them", async () => {
    const left = stage.subagent(
      tool('start_session', { agent_name: 'left' }),
      tool('reserve_files', { paths: ['src/left.txt'] }),
    );
    const right = stage.subagent(
      shell('agent-mail start --as right'),
      shell('agent-mail reserve src/right.txt'),
      stage.edit('left'),
      stage.edit('right'),
    );
    let held;
    const session = await stage.run([
      left.start,
      right.start,
      tool('reserve_files', { paths: ['src/mine.txt'] }),
      async () => (held = await project.reservations()),
    ]);
    expect(held).toEqual(
      [
        `${session.name} src/mine.txt`,
        'left src/left.txt',
        'peer src/held.txt',
        'right src/right.txt',
      ].sort(),
    );
    expect(timesIn(right.seen, DENIED)).toBe(1);
    expect([stage.textOf('left'), stage.textOf('right')]).toEqual(['old', 'new']);
    expect((await stage.agents()).map(({ status }) => status)).toEqual(['ended', 'ended', 'ended']);
  });

  it('gives a child session a name of its own, whose end leaves the parent working', async () => {
    const child = stage.model.conversation(shell('agent-mail reserve src/left.txt'));
    let afterwards;
    await stage.run(
      [
        tool('reserve_files', { paths: ['src/mine.txt'] }),
        shell(stage.commandFor(child)),
        async () => {
          await eventually(async () =>
            (await stage.agents()).some(({ status }) => status === 'ended'),
          );
          afterwards = await project.reservations();
        },
      ],
      { env: { AGENT_MAIL_AGENT: 'lead' } },
    );
    expect(child.name).toBe('lead-2');
    expect(child.seen).toContain('lead-2  src/left.txt');
    expect(afterwards).toEqual(['lead src/mine.txt', 'peer src/held.txt']);
  });

  it('ends a crashed session, tells the next what it left, and lets that take over', async () => {
    const crashing = stage.model.conversation(
      tool('reserve_files', { paths: ['src/mine.txt'] }),
      () => process.kill(-program.pid, 'SIGKILL'),
    );
    const program = stage.launch(crashing);
    await program.exited;
    await eventually(async () => (await stage.agents()).some(({ status }) => status === 'ended'));
    const session = await stage.run([
      stage.edit('mine'),
      shell('agent-mail reserve src/left.txt'),
      tool('start_session', { agent_name: crashing.name }),
      shell('agent-mail reserve src/mine.txt'),
    ]);
    expect(session.seen).toContain(
      `${crashing.name} worked in this checkout and has gone: it held "src/mine.txt" to the end`,
    );
    expect(session.seen).toContain(`${session.name}  src/left.txt`);
    expect(session.seen).toContain(`${crashing.name}  src/mine.txt`);
    expect(timesIn(session.seen, DENIED)).toBe(0);
    expect(stage.textOf('mine')).toBe('new');
    expect(await project.reservations()).toEqual(['peer src/held.txt']);
  });
});
