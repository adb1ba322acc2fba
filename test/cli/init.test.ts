import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { JsonDocument } from '../../src/cli/init/json-document.js';
import { freePort, tempFolder } from '../support/processes.js';
import { read, snapshot, Workbench, write } from './workbench.js';

const ALL = 'init claude codex gemini cursor vscode';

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
  const server = { 'agent-mail': { command: 'agent-mail', args: ['mcp'] } };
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
    permissions: { allow: ['Bash(npm test)'] },
    hooks: {
      PreToolUse: [{ matcher: 'Bash' }, { hooks: [{ command: 'agent-mail hook claude' }] }],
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
  expect(JSON.stringify(snapshot(root))).not.toContain('main.js');
  expect(JSON.parse(read(root, '.cursor/hooks.json')).hooks.stop).toHaveLength(1);
});

test("a copy in the repository's node_modules is run through npx", async () => {
  const root = bench.repository({ 'node_modules/.bin/agent-mail': '' });
  const env = { PATH: `${root}/node_modules/.bin:${bench.pathWithoutAgentMail}` };
  await bench.ok(root, 'init claude', { env });
  expect(JSON.parse(read(root, '.mcp.json')).mcpServers['agent-mail']).toEqual({
    command: 'npx',
    args: ['--no-install', 'agent-mail', 'mcp'],
  });
  await bench.ok(root, 'init --remove');
  expect(snapshot(root)['.mcp.json']).toBeUndefined();
});

test('init picks the clients that the checkout uses, and needs a checkout', async () => {
  const root = bench.repository({ '.gemini/notes.md': '' });
  const paths = (await bench.json(root, 'init')).changes.map(({ path }) => path);
  expect(paths).toContain('.gemini/settings.json');
  expect(paths).not.toContain('.mcp.json');
  expect((await bench.cli(root, 'init emacs')).code).toBe(2);
  expect((await bench.cli(tempFolder(), 'init')).code).toBe(2);
});

test('doctor says what is wired up and what is not', async () => {
  const root = bench.repository();
  await bench.ok(root, 'init claude codex');
  rmSync(join(root, '.codex/hooks.json'));
  rmSync(join(root, '.git/hooks/pre-commit'));
  const { code, stdout } = await bench.cli(root, 'doctor');
  expect(code).toBe(3);
  for (const row of [
    /service +problem .*agent-mail serve/,
    /guard +problem/,
    /claude +ok/,
    /codex +problem .*\.codex\/hooks\.json/,
    /gemini +off/,
  ])
    expect(stdout).toMatch(row);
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
