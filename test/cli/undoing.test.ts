import { sharedService, startService } from '../support/service.js';
import { Scene } from './scene.js';
import { read, Workbench, write } from './workbench.js';

const service = sharedService();

test('a secret is redacted from stdin, however it was saved, and a message by its id', async () => {
  const bench = new Workbench(service.url);
  const root = bench.repository();
  const project = service.in(root);
  await project.post('session/start', { agent_name: 'api' });
  for (const body_md of ['key: sk-密钥-12345', 'BEGIN\nabcdef\nEND', 'Private'])
    await project.send('api', 'api', { body_md });
  const saved = [
    Buffer.from('\ufeffsk-密钥-12345\r\n', 'utf16le'),
    '\ufeffBEGIN\r\nabcdef\r\nEND\r\n',
  ];
  for (const input of saved)
    expect(await bench.ok(root, 'redact --reason Leak', { input })).toMatch(
      /^Redacted in 1 event\. .* change/,
    );
  await bench.ok(root, 'redact --reason Leak --message-id #3');
  expect(
    (await project.inbox('api', { after_id: 0 })).messages.map(({ body_md }) => body_md),
  ).toEqual(['key: [redacted]', '[redacted]', '[redacted]']);
  for (const words of ['redact --reason Leak', 'redact --reason Leak sk-as-an-argument'])
    expect((await bench.cli(root, words)).code).toBe(2);
});

test('a team that a renamed repository has split is told so, and is joined again', async () => {
  const scene = new Scene(service);
  await scene.wire();
  await scene.started();
  await scene.hold('src/held.ts');
  const [was, now] = [scene.project.path, `${scene.project.path}-new`];
  await scene.bench.ok(scene.root, `init --project ${now}`);
  expect(await scene.session().start()).toContain(`"${was}" was only renamed`);

  expect((await scene.cli(`rename ${now} --project ${was}`)).stderr).toContain('delete it first');
  expect((await scene.cli(`delete --confirm ${was}`)).code).toBe(1);
  expect(await scene.bench.ok(scene.root, `delete --confirm ${now}`)).toContain(`Deleted ${now}`);
  expect(await scene.bench.ok(scene.root, ['rename', now, '--forget', scene.root])).toBe(
    `The project is ${now}.\nIt also answers to ${was}\n`,
  );
  expect(JSON.stringify(await (await scene.started()).edit('src/held.ts'))).toContain(
    'held by peer',
  );
});

test('a mistyped name is retired', async () => {
  const bench = new Workbench(service.url);
  const project = await service.newProject('api');
  await project.send('api', ['wbe', 'weeb']);
  const words = `retire wbe，weeb --as api --project ${project.path}`;
  expect(await bench.ok(bench.home, words)).toBe('Retired wbe, weeb.\n');
});

test('all projects move in one step, or none, even if they share folders', async () => {
  const [from, to] = await Promise.all([startService(), startService()]);
  const bench = new Workbench(from.url);
  const into = { env: { AGENT_MAIL_URL: to.url } };
  await bench.ok(bench.home, 'export --all none.jsonl');
  expect(await bench.ok(bench.home, 'import none.jsonl', into)).toBe(
    'Imported 0 events of 0 projects.\n',
  );

  const start = (path, repo) => from.in(path).post('session/start', { agent_name: 'api', repo });
  // The first is known only by a folder of the second, and the last two each by the other's name.
  await start('/work/other', 'example.com/acme/shop');
  await start('/work/shop');
  await start('/work/shop', 'example.com/acme/shop');
  for (const [path, repo] of ['aa', 'bb', 'ab', 'ba']) await start(`/${path}`, `/${repo}`);
  await from.in('/work/shop').send('api', 'api', { subject: '备份' });
  const { projects } = await from.get('projects');
  const saved = await bench.json(bench.home, 'export --all all.jsonl');
  const text = read(bench.home, 'all.jsonl');
  expect(await bench.ok(bench.home, 'export --all')).toBe(text);

  const lastHeader = text.lastIndexOf('{"format"');
  const faulty = {
    'promises 4 projects, but there are 3: the file is cut off': text.slice(0, lastHeader),
    [`header of "${projects.at(-1).name}" promises`]: text.replace(/.*\n$/, ''),
    'already names a project': text + text.slice(lastHeader),
  };
  for (const [cause, input] of Object.entries(faulty))
    expect((await bench.cli(bench.home, 'import -', { ...into, input })).stderr).toContain(cause);
  expect((await to.get('projects')).projects).toEqual([]);

  write(bench.home, {
    'all.jsonl': Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  });
  expect(await bench.json(bench.home, 'import all.jsonl', into)).toEqual(saved);
  expect((await to.get('projects')).projects).toEqual(projects);
  for (const { name } of projects)
    expect(await to.in(name).events()).toEqual(await from.in(name).events());
  expect((await bench.cli(bench.home, 'import all.jsonl', into)).code).toBe(1);
});
