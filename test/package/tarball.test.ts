import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ToolSession } from '../cli/coding-tools.js';
import { Workbench } from '../cli/workbench.js';
import { GUIDE_COMMANDS, runGuide } from '../support/guide.js';
import { eventually, freePort, launch, run, tempFolder } from '../support/processes.js';

const INSTALL_MS = 300_000;

async function npm(cwd, ...args) {
  const { code, stdout, stderr } = await run('npm', args, { cwd });
  if (code !== 0) throw new Error(`npm ${args.join(' ')}:\n${stderr}`);
  return stdout;
}

let tarball;
let files;

beforeAll(async () => {
  // From a copy without the scripts that would rebuild dist under the other tests.
  const copy = tempFolder();
  for (const name of readdirSync('.')) {
    if (!['node_modules', '.git'].includes(name))
      cpSync(name, join(copy, name), { recursive: true });
  }
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  delete manifest.scripts.prepack;
  delete manifest.scripts.prepare;
  writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest));
  const [packed] = JSON.parse(await npm(copy, 'pack', '--json'));
  tarball = join(copy, packed.filename);
  files = packed.files.map(({ path }) => path);
});

test('the tarball has the build and the migrations, and nothing needless', () => {
  const migrations = readdirSync('migrations').map(
    (name) => `dist/migrations/${name.replace(/\.ts$/, '.js')}`,
  );
  expect(files).toEqual(expect.arrayContaining(['dist/operations.json', ...migrations]));
  const expected =
    /^(package\.json|README[\w.-]*\.md|LICENSE|dist\/(src|migrations|public)\/.*|dist\/\w+\.json)$/;
  expect(files.filter((path) => !expected.test(path))).toEqual([]);
  expect(files.filter((path) => /\.(tsx?|map|tsbuildinfo)$/.test(path))).toEqual([]);
});

test(
  'installed globally, it serves, the guide runs, and init wires up working hooks',
  async () => {
    const prefix = tempFolder();
    const quietly = ['--prefer-offline', '--no-audit', '--no-fund'];
    await npm(prefix, 'install', '--global', '--prefix', prefix, ...quietly, tarball);

    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const bench = new Workbench(url);
    bench.env.PATH = `${join(prefix, 'bin')}:${bench.pathWithoutAgentMail}`;
    const service = launch('agent-mail', ['serve', '--port', `${port}`], bench.options(bench.home));
    await eventually(() => service.ended || service.output.includes('listening'), 80_000);
    expect(service.output).toContain('listening');

    expect(await runGuide(url)).toHaveLength(GUIDE_COMMANDS.length);
    for (const page of ['/docs', '/openapi.json'])
      expect((await fetch(url + page)).status).toBe(200);

    const root = bench.repository();
    expect((await bench.shell(root, 'agent-mail init codex && agent-mail doctor')).code).toBe(0);
    expect(await new ToolSession(bench, 'codex', root).start()).toContain('has started');
    expect((await bench.shell(root, 'agent-mail mcp')).code).toBe(0);
  },
  INSTALL_MS,
);
