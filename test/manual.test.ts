import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ACTIONS } from '../src/protocol/next-step.js';
import { PROBLEMS } from '../src/protocol/problem.js';
import { SETTING_HELP, variableOf } from '../src/protocol/setting-names.js';
import { Workbench, write } from './cli/workbench.js';
import { CATALOGUE } from './support/catalogue.js';
import { OPERATIONS } from './support/operations.js';
import { run, tempFolder } from './support/processes.js';
import { startService } from './support/service.js';

const read = (page) => readFileSync(page, 'utf8');
const READMES = ['README.md', 'README.zh-CN.md'];
const PAGES = [
  ...READMES,
  'CHANGELOG.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** The names in the second cell of the table row that begins with `title`. */
function namesInRow(page, title) {
  const row = read(page)
    .split('\n')
    .find((line) => line.startsWith(`| \`${title}\``));
  return [...row.split('|')[2].matchAll(/`(\w+)/g)].map(([, name]) => name).sort();
}

describe('the manual', () => {
  it.each(OPERATIONS)('lists the fields of $name', ({ method, path, input }) => {
    const fields = Object.keys(input.properties).filter(
      (name) => !['project_path', 'idempotency_key'].includes(name) && !path.includes(`:${name}`),
    );
    expect(namesInRow('docs/api.md', `${method} ${path.replace('/api', '')}`)).toEqual(
      fields.sort(),
    );
  });

  it.each(CATALOGUE.events.all)('lists the data of $type', ({ type, shape }) => {
    expect(namesInRow('docs/events.md', type)).toEqual(Object.keys(shape.properties).sort());
  });

  it('lists every error, next step and setting', () => {
    for (const code of Object.keys(PROBLEMS)) expect(read('docs/api.md')).toContain(`\`${code}\``);
    for (const action of ACTIONS) expect(read('docs/api.md')).toContain(`\`${action}\``);
    for (const name of Object.keys(SETTING_HELP))
      expect(read('docs/running.md')).toContain(variableOf(name));
  });

  it.each(PAGES)('%s links only to what exists', (page) => {
    const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#(.+?))?\)/g)];
    const isBroken = ([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const headings = () =>
        read(target)
          .match(/^#+ .+/gm)
          .map((line) =>
            line
              .toLowerCase()
              .replace(/^#+ |[^\p{L}\d -]/gu, '')
              .replaceAll(' ', '-'),
          );
      return !existsSync(target) || (anchor && !headings().includes(anchor));
    };
    expect(links.filter(isBroken).map(([link]) => link)).toEqual([]);
  });

  it.each(READMES)("%s's headline is what the team's day measured", (page) => {
    const cellsOf = (text) =>
      text.split('\n').map((line) => line.split('|').map((cell) => cell.trim()));
    const [measured] = /^\| 30 agents, long check +\|.*\n.*\n.*/m.exec(read('docs/team-day.md'));
    const [, headline] = /\(docs\/team-day\.md\).+?\| -[^\n]+\n(.+?)\n\n/s.exec(read(page));
    expect(cellsOf(headline).map((cells) => cells.slice(2, -1))).toEqual(
      cellsOf(measured).map(([, , , minutes, checks, red, , , person]) => [
        minutes,
        checks,
        red,
        person,
      ]),
    );
  });

  it('walks from a plan to a green main, on a service that knows nothing yet', async () => {
    const service = await startService();
    const [bench, folder] = [new Workbench(service.url), tempFolder()];
    bench.env.PATH += ':/usr/bin:/bin';
    bench.git(folder, 'clone', '--bare', bench.repository(), 'origin.git');
    bench.git(folder, 'clone', 'origin.git', 'shop');
    const page = read('docs/plan-to-landed.md');
    write(folder, { 'plan.yaml': /```yaml\n(.+?)```/s.exec(page)[1] });
    const script = [...page.matchAll(/```sh\n(.+?)```/gs)]
      .map(([, commands]) => commands)
      .join('')
      .replace('npm ci && npm test', 'test -f src/api/orders.js')
      .replace(/ && (claude|codex).*/g, '');
    const outcome = await bench.shell(join(folder, 'shop'), `set -e\n${script}`);
    expect(outcome).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Nothing needs you[^]*Landed \(2\)/),
    });
    expect(bench.git(join(folder, 'origin.git'), 'grep', '-h', 'export', 'main', '--', 'src')).toBe(
      "export const orders = [];\nexport const page = 'Orders';\n",
    );
    await service.program.stop();
  });

  it.each(READMES)("%s's first commands give a message and a conflict", async (page) => {
    const service = await startService();
    const [, commands] = /```sh\n(api=.+?)```/s.exec(read(page));
    const { stdout } = await run('bash', ['-c', commands.replace('localhost:3847', service.url)]);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
        .slice(2),
    ).toMatchObject([
      { message: { id: 1 } },
      { messages: [{ id: 1 }] },
      { reservations: [{ id: 1 }] },
      { code: 'reservation_conflict', conflicts: [{ example_path: 'src/auth/login.ts' }] },
    ]);
    await service.program.stop();
  });
});
