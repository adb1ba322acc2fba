import { write } from '../cli/workbench.js';
import { eventually, tempFolder } from '../support/processes.js';
import { sharedService } from '../support/service.js';
import { Stage } from './stage.js';

const service = sharedService();
const FILE = 'src/mine.txt';

it.each([
  ['claude', 'codex'],
  ['gemini', 'opencode'],
])(
  'lets %s and %s edit one file at the same time, and both land',
  async (first, second) => {
    const one = await Stage.of(first, service);
    const { project, bench } = one;
    write(one.root, { [FILE]: 'old\n1\n2\n3\n4\nend\n' });
    await one.init(first, second, '--check', `grep -q 3 ${FILE}`);
    const two = await one.joinedBy(second);
    const origin = tempFolder();
    bench.git(origin, 'clone', '--bare', one.root, '.');
    bench.git(one.root, 'remote', 'add', 'origin', origin);
    bench.git(two.root, 'remote', 'set-url', 'origin', origin);
    bench.git(one.root, 'fetch');
    const untilBothEdited = () =>
      eventually(
        () => one.textOf('mine').startsWith('new') && two.textOf('mine').endsWith('last'),
        120_000,
      );
    const work = ({ driver }, branch, edit) => [
      driver.shell(
        `git switch -c ${branch} && agent-mail reserve ${FILE} --shared --reason ${branch}`,
      ),
      edit,
      untilBothEdited,
      driver.shell('git commit -am Work && agent-mail land'),
    ];

    const conversations = await Promise.all([
      one.run(work(one, 'top', one.edit('mine'))),
      two.run(work(two, 'bottom', two.driver.shell(`sed -i s/end/last/ ${FILE}`))),
    ]);

    for (const { seen } of conversations)
      expect(seen).toMatch(/agent-mail land[^]*has landed on origin\/main/);
    expect(
      conversations.filter(({ seen }) => seen.includes('Also in these files')).length,
    ).toBeGreaterThan(0);
    expect(bench.git(origin, 'show', `main:${FILE}`)).toBe('new\n1\n2\n3\n4\nlast\n');
    expect((await project.get('landings')).recent).toMatchObject([
      { state: 'landed' },
      { state: 'landed' },
    ]);
  },
  240_000,
);
