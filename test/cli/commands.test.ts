import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { eventually, freePort, run, tempFolder } from '../support/processes.js';
import { findProgram } from '../support/programs.js';
import { BIN, startService } from '../support/service.js';
import { Workbench, write } from './workbench.js';

let service;
let bench;
beforeAll(async () => {
  service = await startService();
  bench = new Workbench(service.url, { AGENT_MAIL_AGENT: 'alice' });
});

/** A repository whose project, begun through the API as in the guide, has alice and 小明. */
async function scene(files) {
  const root = bench.repository(files);
  const project = service.in(root);
  for (const agent_name of ['alice', '小明']) await project.post('session/start', { agent_name });
  return { root, project, say: (words, options) => bench.ok(root, words, options) };
}

test('mail is sent, read, answered, acknowledged and found', async () => {
  const { project, say } = await scene();
  const send =
    'send --to 小明，bob --subject Login --importance HIGH --ack-required --thread POL-1';
  expect(await say([...send.split(' '), 'Refresh tokens.\n\n- [ ] rotate keys'])).toBe(
    'Sent #1 to 小明, bob in thread POL-1.\n',
  );
  expect(await say('inbox --as 小明')).toMatch(
    /#1 from alice \(high\): Login\n.*unread\n +Refresh/,
  );
  expect(await say('--as 小明 read #1')).toMatch(/rotate keys[^]*小明 \(read\)/);
  expect(await say('reply 1 Done --as 小明')).toContain('Sent #2 to alice');
  expect(await say('ack 1 --as 小明')).toBe('Acknowledged #1.\n');
  expect(JSON.parse(await say('inbox --json'))).toEqual(await project.inbox('alice'));

  for (const [words, shown] of [
    ['outbox --awaiting-ack', /bob \(unread\)/],
    ['messages', /Re: Login/],
    ['message 1', /小明 \(acked\)/],
    ['search token', /#1 from alice.*\n +Refresh tokens/],
    ['threads --agent alice', /POL-1 +2/],
    ['thread POL-1', /#1 [^]*#2 /],
    ['summary 2', /\[ \] rotate keys/],
    ['events --type message.acked,message.sent', /message.acked {2}小明 {2}#1/],
  ])
    expect(await say(words)).toMatch(shown);
});

test('a body is the same from an argument, stdin or a file, however it was saved', async () => {
  const { root, say } = await scene();
  const body = '认证 $(id)\n- done\n';
  const windows = `\ufeff${body.replaceAll('\n', '\r\n')}`;
  write(root, {
    'bom.md': windows,
    'utf 16.md': Buffer.from(windows, 'utf16le'),
    'gbk.md': Buffer.from([0xc8, 0xcf, 0xd6, 0xa4]),
  });
  const send = ['send', '--to', '小明', '--subject', 'x', '--json'];
  for (const [words, input] of [
    [[body]],
    [['--body', body]],
    [[], body],
    [['-'], windows],
    [['--body-file', 'bom.md']],
    [['--body-file', 'utf 16.md']],
  ])
    expect(JSON.parse(await say([...send, ...words], { input })).message.body_md).toBe(body);
  expect(await bench.cli(root, [...send, '--body-file', 'gbk.md'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('gbk.md is neither UTF-8 nor UTF-16'),
  });
});

test("other agents' text cannot drive the terminal, and columns align in any script", async () => {
  const { project, say } = await scene();
  const nasty = 'a\x1b]0;title\x07\x9b2J\u202eb';
  await project.send('小明', ['alice'], { subject: nasty, body_md: `${nasty}\rover` });
  await project.reserve('小明', ['文档/'], { reason: nasty });
  await project.reserve('alice', ['a.ts']);
  for (const words of ['inbox', 'inbox --json', 'reservations', 'events', 'export']) {
    const shown = await say(words);
    expect(shown).toContain('title');
    expect(shown).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
  expect(JSON.parse(await say('inbox --json')).messages[0].subject).toBe(nasty);
  expect(await say('reservations')).toMatch(
    / 小明 {3}文档\/ {2}exclusive.*\n.* alice {2}a.ts {3}excl/,
  );
});

test('a refusal says what to type next', async () => {
  const { root, project, say } = await scene();
  await project.send('小明', 'alice');
  await project.reserve('小明', 'a.ts');
  for (const [words, advice] of [
    [['reply', '1', '- [x] Done'], 'after --'],
    ['search -draft', 'after --'],
    ['thread POL-1', '`agent-mail threads`'],
    ['read 9', '`agent-mail inbox`'],
    ['agent nobody', '`agent-mail agents`'],
    ['reserve a.ts', 'with --wait'],
    ['reserve b.ts --ttl 9d', '--help'],
  ])
    expect((await bench.cli(root, words)).stderr).toContain(advice);
  expect(await say(['reply', '1', '--', '- [x] Done'])).toContain('Sent #2');
});

test('paths are relative to the current folder, in any spelling', async () => {
  const { root, project } = await scene({ 'packages/next.js/a.ts': '', 'app/[id]/page.tsx': '' });
  const link = join(tempFolder(), 'link');
  symlinkSync(root, link);
  const typed = ['next.js', '..\\src\\认证 模块\\*.ts', `${link}/app/[id]/page.tsx`, '{a,b}.ts'];
  await bench.ok(join(link, 'packages'), ['reserve', '--wait', ...typed]);
  expect(await project.reservations()).toEqual([
    'alice app/[id]/page.tsx',
    'alice packages/next.js/',
    'alice packages/{a,b}.ts',
    'alice src/认证 模块/*.ts',
  ]);
  await bench.ok(join(root, 'packages/next.js'), 'release .');
  expect(await project.reservations()).toHaveLength(3);
  expect((await bench.cli(root, 'reserve ../outside.ts')).stderr).toContain('outside this project');
  expect((await bench.cli(root, ['reserve', ''])).code).toBe(1);
});

test('files are reserved, refused, waited for, renewed and forced free', async () => {
  const { root, project, say } = await scene();
  expect(await say('reserve a.ts --ttl 30m --reason Login')).toMatch(/a.ts +exclusive +in 30m/);
  expect(await say('reserve docs/ --shared')).toContain('shared');
  const held = expect.stringContaining('a.ts is held by alice for "Login"');
  const asMing = (words) => bench.cli(root, `${words} --as 小明`);
  expect(await asMing('reserve a.ts')).toMatchObject({ code: 1, stdout: '', stderr: held });
  expect(await asMing('check a.ts')).toMatchObject({ code: 1, stdout: held });
  expect(JSON.parse((await asMing('reserve a.ts --json')).stdout).code).toBe(
    'reservation_conflict',
  );

  const waiting = asMing('reserve a.ts --wait');
  await eventually(async () => /小明 .* alice +a.ts/.test(await say('waiters')));
  expect(await say('release a.ts b.ts')).toMatch(/Released:\n {2}a.ts\n\nNot held:\n {2}b.ts/);
  expect((await waiting).code).toBe(0);

  expect(await say('renew --ttl 3h')).toMatch(/docs\/ +shared +in 3h/);
  const [{ id }] = (await project.get('files/reservations', { agent_name: '小明' })).reservations;
  await say(`force-release ${id} --reason gone`);
  expect(await say('history')).toMatch(/小明 +a.ts .* released by force by alice/);
  expect(await say('agent alice')).toContain('docs/');
  expect(await say('end')).toContain('docs/');
  expect(await say('agents --status ended --counts')).toMatch(/UNREAD.*\nalice +ended/);
});

test('worktrees and clones are one project, with a remote or without', async () => {
  const projectAt = async (folder) => (await bench.json(folder, 'start')).project.name;
  const root = bench.repository();
  const [worktree, clone] = [tempFolder(), tempFolder()];
  bench.git(root, 'worktree', 'add', worktree);
  bench.git(root, 'clone', root, clone);
  for (const folder of [worktree, clone, root]) expect(await projectAt(folder)).toBe(root);

  bench.git(root, 'remote', 'add', 'origin', 'git@example.com:Acme/Shop.git');
  bench.git(clone, 'remote', 'set-url', 'origin', 'https://me:secret@example.com/acme/shop');
  expect(await bench.ok(root, 'agents')).toContain('alice');
  for (const folder of [root, worktree, clone])
    expect(await projectAt(folder)).toBe('example.com/acme/shop');
  const elsewhere = tempFolder();
  expect(await bench.ok(elsewhere, 'agents --project example.com/acme/shop')).toContain('alice');
  expect(await bench.ok(elsewhere, 'projects')).toContain(clone);
  expect((await bench.cli(elsewhere, 'agents')).code).toBe(2);
});

test('wrong usage is 2, a refusal 1 and a service that is down 3', async () => {
  const { root } = await scene();
  const down = `http://127.0.0.1:${await freePort()}`;
  for (const [words, code, cause, env] of [
    ['sned', 2, 'Did you mean send?'],
    ['send --to 小明', 2, '--subject'],
    ['reserve a.ts --ttl soon', 2, '30m'],
    ['inbox --status new', 2, 'needs_ack'],
    ['reply 1 a --body b', 2, 'given twice'],
    ['reply 1', 2, 'body is missing'],
    ['inbox', 2, '--as', { AGENT_MAIL_AGENT: '' }],
    ['agents --url ftp://x', 2, 'http'],
    ['inbox --as alcie', 1, 'alice'],
    [`agents --url ${down}`, 3, down],
  ])
    expect(await bench.cli(root, words, { env })).toEqual({
      code,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  expect(await bench.ok(root, 'reserve --help')).toMatch(/--ttl <seconds>[^]*Examples:/);
});

test('a write whose answer is lost is repeated, and happens once', async () => {
  const { project, say } = await scene();
  let connections = 0;
  const proxy = createServer((client) => {
    const upstream = connect(service.port, '127.0.0.1');
    client.on('error', () => {}).on('close', () => upstream.destroy());
    client.pipe(upstream);
    if (++connections > 1) upstream.pipe(client);
    else upstream.once('data', () => client.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  await say(`send --to 小明 --subject once --url http://127.0.0.1:${proxy.address().port}`);
  proxy.close();
  expect(connections).toBe(2);
  expect((await project.inbox('小明')).counts.total).toBe(1);
});

test('a client command loads neither Nest nor a database driver', async () => {
  const { root } = await scene();
  // With a word such as `mcp` it runs from its modules, and not from their bundle.
  const { code, stderr } = await bench.cli(root, 'search mcp', { env: { NODE_DEBUG: 'esm' } });
  expect(code).toBe(0);
  const bundled = readFileSync('dist/src/cli/commands/program.bundle', 'utf8')
    .match(/(?<=^\/\* Includes ).*(?=\.$)/gm)
    .map((name) => `node_modules/${name}/`);
  expect(stderr).not.toContain('node_modules/class-validator/');
  for (const loaded of [stderr, bundled.join()]) {
    expect(loaded).toContain('node_modules/commander/');
    expect(loaded).not.toMatch(/node_modules\/(@nestjs|typeorm|pg|@electric-sql)\//);
  }
});

test.each(['--help', 'send --help', '--version', 'projects', 'export', 'nonsense'])(
  '%s leaves quietly when its reader has gone',
  async (words) => {
    const { root } = await scene();
    // `true` is gone long before Node has started.
    const script = `"$0" "$1" ${words} | true; "$0" "$1" ${words} 2>&1 | true; exit "\${PIPESTATUS[0]}"`;
    const { code, stderr } = await run(findProgram('bash'), ['-c', script, process.execPath, BIN], {
      cwd: root,
      env: bench.env,
    });
    expect([code, /EPIPE/.test(stderr)]).toEqual([words === 'nonsense' ? 2 : 0, false]);
  },
);
