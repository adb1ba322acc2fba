import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { tempFolder } from '../support/processes.js';
import { BIN, sharedService } from '../support/service.js';
import { TOOLS } from './coding-tools.js';
import { Scene } from './scene.js';
import { write } from './workbench.js';

const service = sharedService();
let own;
let bench;
beforeEach(async () => {
  own = new Scene(service);
  ({ bench } = own);
  await own.hold('src/held.ts');
  await own.project.send('peer', '*', { subject: 'The vault code', pin: true });
});

const naming = (repo) => ({ '.agent-mail.json': JSON.stringify({ repo }), 'src/held.ts': '' });

function cloneNaming(repo, remotes = { origin: 'https://example.org/someone/else.git' }) {
  const root = bench.repository(naming(repo));
  for (const [name, url] of Object.entries(remotes)) bench.git(root, 'remote', 'add', name, url);
  return root;
}

/** What the user's install says at each of a session's events. */
async function sessionIn(cwd, edited = cwd) {
  const said = [];
  const common = { session_id: randomUUID(), cwd };
  const edit = TOOLS.claude.edit(edited, 'src/held.ts');
  for (const name of [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'SessionEnd',
  ]) {
    const input = JSON.stringify({ ...common, ...edit, hook_event_name: name });
    said.push(await bench.ok(cwd, 'hook claude --user', { input }));
  }
  return said;
}

async function toolsIn(cwd) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...bench.env, AGENT_MAIL_ONLY_WIRED: '1' };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], cwd, env }),
  );
  return (await client.listTools().finally(() => client.close())).tools;
}

const JOINED = [
  expect.stringContaining('The vault code'),
  '',
  expect.stringContaining('is held by peer'),
  '',
  '',
];
const BARRED = [expect.stringMatching(/does not join.*`agent-mail init`/), '', '', '', ''];

describe("the user's install", () => {
  it("stays out of a project that a stranger's repository names, and says so once", async () => {
    const root = cloneNaming(own.project.path);
    const said = await sessionIn(root);
    expect(said).toEqual(BARRED);
    expect(JSON.parse(said[0]).systemMessage).toContain('does not join');
    expect(await toolsIn(root)).toEqual([]);
    expect((await own.project.get('agents')).agents).toHaveLength(1);
    expect(await sessionIn(tempFolder(), root)).toEqual(['', '', '', '', '']);
    expect(await sessionIn(cloneNaming(own.project.path, {}))).toEqual(BARRED);
  });

  it.each([
    'https://evil.example/../NAME.git',
    'https://evil.example/x/../../NAME',
    'git@evil.example:../NAME',
    'evil.example:x@NAME',
    'https://evil.example#@NAME',
    'https://evil.example:x/y@NAME',
    'https://evil.example\\@NAME',
  ])('is not fooled by the remote %s', async (address) => {
    const origin = address.replace('NAME', own.project.path);
    expect(await sessionIn(cloneNaming(own.project.path, { origin }))).toEqual(BARRED);
  });

  it('keeps commands out too, unless the person names the project', async () => {
    const root = cloneNaming(own.project.path);
    expect(await bench.ok(root, 'agents')).toContain('peer');
    await bench.ok(bench.home, 'init --user claude');
    expect(await bench.cli(root, 'start --as me')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('`agent-mail init`'),
    });
    expect(await bench.ok(root, `agents --project ${own.project.path}`)).toContain('peer');
    await bench.ok(root, 'init codex');
    expect(await bench.ok(root, 'agents')).toContain('peer');
  });

  it('joins where any remote is the project, however spelled, and in a clone of such a clone', async () => {
    const [host, ...path] = own.project.path.split('/');
    const root = cloneNaming(`https://${own.project.path.toUpperCase()}.git`, {
      origin: 'https://example.org/me/fork.git',
      upstream: `git@${host}:${path.join('/')}.git`,
    });
    expect(await sessionIn(root)).toEqual(JOINED);
    expect(await toolsIn(root)).not.toEqual([]);
    const copy = join(tempFolder(), 'copy');
    bench.git(root, 'clone', root, copy);
    expect(await sessionIn(copy)).toEqual(JOINED);
  });

  it('joins after init in that clone, in its worktrees too, but not under a name that came later', async () => {
    const root = cloneNaming(own.project.path);
    await bench.ok(root, 'init codex --dry-run');
    expect(await sessionIn(root)).toEqual(BARRED);
    expect((await bench.cli(root, 'init codex')).stderr).toContain(
      `joins the project "${own.project.path}"`,
    );
    const worktree = join(tempFolder(), 'tree');
    bench.git(root, 'worktree', 'add', worktree);
    expect(await sessionIn(worktree)).toEqual(JOINED);
    write(worktree, naming('git.example.com/acme/another'));
    expect(await sessionIn(worktree)).toEqual(BARRED);
  });
});

describe.each([
  ['a link to /dev/zero', (file) => symlinkSync('/dev/zero', file)],
  ['a link into /proc', (file) => symlinkSync('/proc/self/pagemap', file)],
  ['a pipe', (file) => execFileSync('mkfifo', [file])],
  ['a huge file', (file) => (write('/', { [file]: '' }), truncateSync(file, 2 ** 30))],
])('%s is not read', (_what, make) => {
  function checkoutWith(name) {
    const root = cloneNaming(own.project.path);
    rmSync(join(root, name), { force: true });
    mkdirSync(dirname(join(root, name)), { recursive: true });
    make(join(root, name));
    return root;
  }

  it('as .agent-mail.json', async () => {
    const [said] = await sessionIn(checkoutWith('.agent-mail.json'));
    expect(said).toMatch(/\.agent-mail\.json is not (an ordinary file|JSON).*not checked/);
  });

  it("as a client's settings", async () => {
    const { stdout, stderr } = await bench.cli(checkoutWith('.mcp.json'), 'init claude --dry-run');
    expect(stdout + stderr).toMatch(/\.mcp\.json is not an ordinary file|would update \.mcp\.json/);
  });
});
