import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { JsonDocument } from '../../src/cli/setup/json-document.js';
import { freePort, tempFolder } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { ALL_CLIENTS, Scene } from './scene.js';
import { read, snapshot, Workbench, write } from './workbench.js';

const service = sharedService();

const ALL = `init ${ALL_CLIENTS}`;

let bench;
beforeAll(async () => (bench = new Workbench(`http://127.0.0.1:${await freePort()}`)));

const SETTINGS = {
  '.mcp.json': '{"mcpServers":{"db":{"command":"db-server"}}}',
  '.claude/settings.json': `{
    // 权限
    "permissions": { "allow": ["Bash(npm test)"] }, /* keep */
    "hooks": {
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "./audit.sh" }] } // mine
        ]
    }
}
`,
  '.gemini/settings.json': '{\n\t"theme": "dark",\n}\n',
  '.cursor/hooks.json':
    '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "x" }]\n  }\n}\n',
  '.vscode/mcp.json': '// servers\n{\n  "servers": {\n    // none yet\n  }\n}\n',
  '.codex/config.toml': '# 配置\nmodel = "o"\n\n[mcp_servers.db]\ncommand = "db" # mine\n',
};

const crlf = (text) => text.replaceAll('\n', '\r\n');

test('init writes an entry, hooks and a skill for each client, and no secret', async () => {
  const root = bench.repository();
  bench.git(root, 'remote', 'add', 'origin', 'https://me:s3cret@GitHub.com/Acme/Shop.git');
  const before = snapshot(root);
  expect(await bench.ok(root, `${ALL} --dry-run`)).toContain('would create .mcp.json');
  expect(snapshot(root)).toEqual(before);

  await bench.ok(join(root, '.git'), ALL, { env: { AGENT_MAIL_TOKEN: 's3cret' } });
  const json = (name) => JSON.parse(read(root, name));
  const server = { 'agent-mail': { command: 'agent-mail', args: ['mcp', '--brief'] } };
  expect(json('.agent-mail.json')).toEqual({ repo: 'github.com/acme/shop' });
  for (const name of ['.mcp.json', '.gemini/settings.json', '.cursor/mcp.json'])
    expect(json(name).mcpServers).toMatchObject(server);
  expect(json('.vscode/mcp.json').servers).toMatchObject(server);
  expect(parseToml(read(root, '.codex/config.toml')).mcp_servers).toMatchObject(server);
  expect(json('.claude/settings.json').hooks.Stop[0].hooks[0].timeout).toBe(10);
  expect(json('.gemini/settings.json').hooks.AfterAgent[0].hooks[0].timeout).toBe(10_000);
  expect(json('.cursor/hooks.json').version).toBe(1);
  for (const folder of ['.claude', '.agents'])
    expect(read(root, `${folder}/skills/agent-mail/SKILL.md`)).toMatch(/^---\nname: agent-mail\n/);
  expect(JSON.stringify(snapshot(root))).not.toContain('s3cret');

  await bench.ok(root, 'init --remove');
  expect(snapshot(root)).toEqual(before);
});

test.each([
  ['plain', (text) => text, 'utf8'],
  ['with a BOM and CRLF', (text) => `\ufeff${crlf(text)}`, 'utf8'],
  ['as UTF-16', (text) => `\ufeff${crlf(text)}`, 'utf16le'],
])('settings saved %s survive init, a second init and --remove', async (_how, save, encoding) => {
  const saved = Object.entries(SETTINGS).map(([name, text]) => [name, save(text)]);
  const root = bench.repository(
    Object.fromEntries(saved.map(([name, text]) => [name, Buffer.from(text, encoding)])),
  );
  const before = snapshot(root);
  await bench.ok(root, ALL);
  const wired = snapshot(root);

  for (const [name, original] of saved) {
    const text = Buffer.from(wired[name], 'latin1').toString(encoding);
    expect(text).toContain('agent-mail');
    expect(text.startsWith('\ufeff')).toBe(original.startsWith('\ufeff'));
    if (original.includes('\r\n')) expect(text).not.toMatch(/[^\r]\n/);
    for (const comment of original.match(/(\/\/|\/\*|#).*/g) ?? []) expect(text).toContain(comment);
  }
  const settings = Buffer.from(wired['.claude/settings.json'], 'latin1').toString(encoding);
  expect(parseJsonc(settings.trim())).toMatchObject({
    permissions: { allow: expect.arrayContaining(['Bash(npm test)']) },
    hooks: {
      PreToolUse: [{ matcher: 'Bash' }, { hooks: [{ command: 'agent-mail hook claude; exit 0' }] }],
    },
  });

  expect(await bench.ok(root, ALL)).toBe('Nothing to change.\n');
  expect(snapshot(root)).toEqual(wired);
  await bench.ok(root, 'init --remove');
  expect(snapshot(root)).toEqual(before);
});

test.each([
  ['.gemini/settings.json', '{\n  "theme": "dark"\n  "x": 1\n}', 'line 3'],
  ['.claude/settings.json', '{"hooks": []}', 'an object at hooks'],
  ['.cursor/mcp.json', Buffer.from('{"a": "\xc5\xe4"}', 'latin1'), 'UTF-8'],
  ['.codex/config.toml', 'model = \n', 'TOML'],
  ['.codex/config.toml', 'mcp_servers = { db = { command = "db" } }\n', 'cannot take'],
  ['.agent-mail.json', '{"repo": 3}', '"repo"'],
])('a bad %s stops init before any change (%#)', async (name, content, cause) => {
  const root = bench.repository({ [name]: content });
  const before = snapshot(root);
  const { code, stderr } = await bench.cli(root, ALL);
  expect(code).not.toBe(0);
  expect(stderr).toContain(name);
  expect(stderr).toContain(cause);
  expect(snapshot(root)).toEqual(before);
});

test("--remove takes out one client's entries, and leaves what the user added or wrote", async () => {
  const ownEntry = '{"mcpServers": {"agent-mail": {"type": "http", "url": "http://mail/mcp"}}}';
  const root = bench.repository({ '.mcp.json': ownEntry });
  await bench.ok(root, 'init claude codex gemini');
  const settings = JSON.parse(read(root, '.claude/settings.json'));
  const added = { type: 'command', command: 'agent-mail hook claude | tee log' };
  settings.hooks.Stop[0].hooks.push(added);
  const laterToml = '\n# Later\n[tui]\nanimations = false\n';
  write(root, {
    '.claude/settings.json': JSON.stringify(settings),
    '.claude/skills/agent-mail/SKILL.md': 'Our own rules',
    '.codex/config.toml': read(root, '.codex/config.toml') + laterToml,
  });

  await bench.ok(root, 'init claude codex --remove');
  expect(JSON.parse(read(root, '.claude/settings.json'))).toEqual({
    hooks: { Stop: [{ hooks: [added] }] },
  });
  expect(read(root, '.mcp.json')).toBe(ownEntry);
  expect(read(root, '.claude/skills/agent-mail/SKILL.md')).toBe('Our own rules');
  expect(read(root, '.codex/config.toml')).toBe(laterToml);
  expect(await bench.ok(root, 'init gemini')).toBe('Nothing to change.\n');
});

test('without the command on PATH the hooks still run, and a later init makes them portable', async () => {
  const root = bench.repository();
  const env = { PATH: bench.pathWithoutAgentMail };
  expect((await bench.cli(root, ALL, { env })).stderr).toContain('not on PATH');
  const { command } = JSON.parse(read(root, '.cursor/hooks.json')).hooks.stop[0];
  expect((await bench.shell(root, command, { env })).stderr).toContain('A hook takes one event');

  await bench.ok(root, 'init');
  expect(JSON.stringify(snapshot(root))).not.toContain('dist/src');
  expect(JSON.parse(read(root, '.cursor/hooks.json')).hooks.stop).toHaveLength(1);
});

test("a copy in the repository's node_modules is run from any folder, and no registry is asked", async () => {
  const root = bench.repository({ 'src/a.ts': '' });
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(process.cwd(), join(root, 'node_modules/agent-mail'));
  const env = { PATH: bench.pathWithoutAgentMail };
  await bench.ok(root, 'init claude codex opencode', { env });
  for (const name of [
    '.mcp.json',
    '.claude/settings.json',
    '.codex/config.toml',
    '.git/hooks/pre-commit',
  ])
    expect(read(root, name)).not.toMatch(new RegExp(`npx|${process.cwd()}`));
  const { stdout } = await bench.cli(join(root, 'src'), 'doctor', { env });
  for (const check of ['command', 'guard', 'claude', 'codex', 'opencode'])
    expect(stdout).toMatch(new RegExp(`${check} +ok`));
  await bench.ok(root, 'init --remove');
  expect(bench.git(root, 'status', '--short', '--ignored')).toBe('?? node_modules/\n');
});

test('init allows our tools but for force-release, says so, and takes that back', async () => {
  const root = bench.repository();
  const allowing = () =>
    [
      '.claude/settings.json',
      '.claude/settings.local.json',
      '.gemini/settings.json',
      '.github/hooks/agent-mail.json',
    ].filter((name) => /__reserve_files|"trust"|--allow-tools/.test(read(root, name)));
  expect(await bench.ok(root, ALL)).toMatch(
    /run without asking, except force_release_files[^]*subfolder, gemini/,
  );
  expect(allowing()).toHaveLength(4);
  expect(read(root, '.claude/settings.json')).not.toContain('force_release');
  expect(await bench.ok(root, 'init --no-allow-tools')).not.toContain('without asking');
  expect(allowing()).toEqual([]);
  expect(bench.git(root, 'status', '--short', '--untracked-files=all')).not.toContain('local');
});

test.each([
  ['', '{}', '{ "mcpServers": {} }', '# nothing yet'],
  ['{"permissions":{"allow":["mcp__agent-mail__get_inbox"]}}', '{}', '{}', ''],
  ['\n', '{\n  "hooks": {}\n}\n', '\ufeff{}\r\n', ''],
])('--remove gives back files that held next to nothing (%#)', async (...texts) => {
  const names = [
    '.claude/settings.json',
    '.gemini/settings.json',
    '.mcp.json',
    '.codex/config.toml',
  ];
  const root = bench.repository(Object.fromEntries(names.map((name, at) => [name, texts[at]])));
  const before = snapshot(root);
  for (const words of ['init claude', ALL, 'init --remove claude', 'init --remove'])
    await bench.ok(root, words);
  expect(snapshot(root)).toEqual(before);
});

test('clients that share settings through links keep them', async () => {
  const root = bench.repository({
    '.agents/skills/mine/SKILL.md': 'Mine',
    '.mcp.json': '{\n  "mcpServers": {\n    "docs": { "command": "docs" }\n  }\n}\n',
    '.claude/notes.md': '',
    '.cursor/notes.md': '',
  });
  symlinkSync('../.agents/skills', join(root, '.claude/skills'));
  symlinkSync('../.mcp.json', join(root, '.cursor/mcp.json'));
  bench.git(root, 'add', '.');
  bench.git(root, 'commit', '-m', 'Link');

  await bench.ok(root, 'init claude codex cursor copilot');
  expect(lstatSync(join(root, '.cursor/mcp.json')).isSymbolicLink()).toBe(true);
  expect(read(root, '.mcp.json')).not.toContain('workspaceFolder');
  await bench.ok(root, 'init --remove cursor codex copilot');
  expect((await bench.cli(root, 'doctor')).stdout).toMatch(
    /claude +ok[^]*cursor +off[^]*copilot +off/,
  );
  await bench.ok(root, 'init --remove');
  expect(bench.git(root, 'status', '--short', '--ignored')).toBe('');
});

test('--remove leaves a guard that other worktrees or repositories use, and says so', async () => {
  const user = new Workbench(bench.env.AGENT_MAIL_URL);
  const [root, worktree] = [user.repository(), join(tempFolder(), 'other')];
  const staying = { code: 0, stderr: expect.stringContaining('The guard stays') };
  await user.ok(root, 'init claude');
  user.git(root, 'worktree', 'add', worktree);
  const before = snapshot(root);
  expect(await user.cli(worktree, 'init --remove')).toMatchObject(staying);
  expect(snapshot(root)).toEqual(before);

  user.git(root, 'config', '--global', 'core.hooksPath', join(user.home, 'hooks'));
  await user.ok(root, 'init');
  expect(await user.cli(root, 'init --remove')).toMatchObject(staying);
  expect(read(user.home, 'hooks/pre-commit')).toContain('agent-mail guard');
});

test('--remove leaves nothing of ours in a clone that was used', async () => {
  const scene = new Scene(service);
  await scene.wire('claude');
  await (await scene.started()).fire('end');
  const file = '.claude/settings.local.json';
  const approved = { ...JSON.parse(read(scene.root, file)), enabledMcpjsonServers: ['agent-mail'] };
  write(scene.root, { [file]: JSON.stringify(approved) });
  expect(await scene.bench.ok(scene.root, 'init --remove')).toContain('each other clone');
  const names = readdirSync(scene.root, { recursive: true });
  expect(names.filter((name) => /agent-mail|claude/.test(name))).toEqual([]);
  expect(read(scene.bench.home, '.config/agent-mail/clones.json')).not.toContain(scene.root);
});

test('--user installs in the home alone, and --remove leaves that as it was', async () => {
  const user = new Workbench(bench.env.AGENT_MAIL_URL);
  write(user.home, { '.claude/settings.json': '{}', '.codex/config.toml': 'model = "o"' });
  const [root, before] = [user.repository(), snapshot(user.home)];
  await user.ok(root, `${ALL} --user`);
  expect(user.git(root, 'status', '--short')).toBe('');
  expect(await user.ok(tempFolder(), 'init --user')).toBe('Nothing to change.\n');
  await user.ok(root, 'init --user --remove');
  expect(snapshot(user.home)).toEqual(before);
});

test("nothing that is committed fails for a teammate with no agent-mail, or with another package's", async () => {
  const root = bench.repository({ '.husky/pre-commit': '' });
  await bench.ok(root, ALL);
  const foreign = tempFolder();
  write(foreign, { 'agent-mail': '#!/bin/sh\nexit ${CODE}\n' });
  chmodSync(join(foreign, 'agent-mail'), 0o755);
  const commands = new Set();
  const collect = (key, value) => (
    key === 'command' && / hook /.test(value) && commands.add(value),
    value
  );
  for (const [name, text] of Object.entries(snapshot(root)))
    if (name.endsWith('.json')) JSON.parse(text, collect);
  expect(commands.size).toBe(8);
  const PATH = `${foreign}:${bench.pathWithoutAgentMail}`;
  for (const env of [
    { PATH: bench.pathWithoutAgentMail },
    { PATH, CODE: '1' },
    { PATH, CODE: '2' },
  ]) {
    for (const line of [...commands, 'sh -e .husky/pre-commit']) {
      const { code } = await bench.shell(root, line, { env });
      // Cursor's line must end with the command, and Cursor lets any code but 2 pass.
      expect(code).toBe(line.endsWith('hook cursor') ? Number(env.CODE ?? 127) : 0);
    }
  }
  expect((await bench.cli(root, 'doctor', { env: { PATH } })).stdout).toMatch(
    /command +problem .*another package[^]*claude +problem/,
  );
  await bench.ok(root, 'init', { env: { PATH } });
  expect(read(root, '.mcp.json')).toContain('command.cjs');
  expect(existsSync(join(root, '.git/hooks/commit-msg'))).toBe(false);
});

test('init picks the clients that the checkout uses, and needs a checkout', async () => {
  const root = bench.repository({ '.gemini/notes.md': '' });
  const paths = (await bench.json(root, 'init')).changes.map(({ path }) => path);
  expect(paths).toContain('.gemini/settings.json');
  expect(paths).not.toContain('.mcp.json');
  expect((await bench.cli(root, 'init emacs')).code).toBe(2);
  expect((await bench.cli(tempFolder(), 'init')).code).toBe(2);
});

test('a member added to JSON of any layout is there, and its removal restores the text', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* , } */ ', ' // a, "b" }\n');
  const member = fc.tuple(gap, gap);
  fc.assert(
    fc.property(fc.array(member, { minLength: 1 }), fc.boolean(), gap, (gaps, trailing, last) => {
      const members = gaps.map(([before, after], n) => `${before}"k${n}": ${n}${after}`);
      const text = `{${members.join(',')}${trailing ? `,${last}` : ''}}`;
      const document = new JsonDocument('a.json', text);
      document.append(['ours', 'list'], { a: 1 });
      expect(document.get([])).toEqual({ ...parseJsonc(text), ours: { list: [{ a: 1 }] } });
      document.remove(['ours', 'list', 0]);
      expect(document.text).toBe(text);
    }),
    { numRuns: 500 },
  );
});
