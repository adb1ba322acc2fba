import { cpSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ToolSession } from '../cli/coding-tools.js';
import { Workbench } from '../cli/workbench.js';
import { GUIDE_COMMANDS, runGuide } from '../support/guide.js';
import { eventually, freePort, launch, run, sleep, tempFolder } from '../support/processes.js';
import { dataFolder } from '../support/service.js';

const INSTALL_MS = 300_000;

async function npm(cwd, ...args) {
  const { code, stdout, stderr } = await run('npm', args, { cwd });
  if (code !== 0) throw new Error(`npm ${args.join(' ')}:\n${stderr}`);
  return stdout;
}

let copy;
let tarball;
let files;
/** What a service that ran from the packed folder answered for its page meanwhile. */
const statuses = new Set();

beforeAll(async () => {
  copy = tempFolder();
  for (const name of readdirSync('.')) {
    if (!['node_modules', '.git'].includes(name))
      cpSync(name, join(copy, name), { recursive: true, preserveTimestamps: true });
  }
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
  writeFileSync(join(copy, 'dist/src/removed.js'), '');
  // The copied folders are newer than the build, which would make `prepack` build as well.
  utimesSync(join(copy, 'dist/operations.json'), new Date(), new Date());
  const port = await freePort();
  const serve = ['dist/src/cli/command.cjs', 'serve', '--port', port, '--data-dir', dataFolder()];
  const service = launch(process.execPath, serve, { cwd: copy });
  await eventually(() => service.output.includes('listening'), 80_000);

  const packing = npm(copy, 'pack', '--json');
  for (let isPacked = false; !isPacked;) {
    statuses.add((await fetch(`http://127.0.0.1:${port}/`, { method: 'HEAD' })).status);
    isPacked = await Promise.race([packing, sleep(100)]);
  }
  await service.stop();
  const [packed] = JSON.parse(await packing);
  tarball = join(copy, packed.filename);
  files = packed.files.map(({ path }) => path);
}, INSTALL_MS);

test('packing builds anew, and a service that runs from the clone notices nothing', () => {
  expect([...statuses]).toEqual([200]);
  expect(files).not.toContain('dist/src/removed.js');
  expect(readdirSync(copy).filter((name) => name.startsWith('.build'))).toEqual([]);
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
    bench.hooksAsProcesses = true;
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
