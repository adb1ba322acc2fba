import { readFileSync } from 'node:fs';
import { OPERATIONS } from '../support/operations.js';
import { describeOnBothDatabases } from '../support/suites.js';

/** In the order of the document. */
const operationsIn = ({ paths }) =>
  Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );

function callExample(
  client,
  { path, method, operationId, parameters = [], requestBody, responses },
) {
  const given = parameters.filter(({ example }) => example !== undefined);
  const query = new URLSearchParams(
    given.filter((each) => each.in === 'query').map(({ name, example }) => [name, example]),
  );
  const route = path.replace(
    /\{(\w+)\}/,
    (_, field) => given.find(({ name }) => name === field).example,
  );
  const [type, { example } = {}] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  return client.fetch(`${route}?${query}`, {
    // Of the endless stream only the head is asked for.
    method: operationId === 'stream_events' ? 'HEAD' : method.toUpperCase(),
    headers: {
      accept: Object.keys(responses[200].content)[0],
      ...(type && { 'content-type': type }),
    },
    body: typeof example === 'object' ? JSON.stringify(example) : example,
  });
}

describeOnBothDatabases(
  'the examples of /openapi.json',
  (service) => {
    let document;
    beforeAll(async () => {
      document = (await service().fetch('/openapi.json')).body;
    });

    it('all work, in order, on an empty service', async () => {
      const answers = {};
      for (const operation of operationsIn(document)) {
        const { status, body, text } = await callExample(service(), operation);
        expect([operation.operationId, status === 200 || text]).toEqual([
          operation.operationId,
          true,
        ]);
        answers[operation.operationId] = body;
      }
      expect(Object.keys(answers)).toEqual(
        expect.arrayContaining(OPERATIONS.map(({ name }) => name)),
      );
      expect(answers).toMatchObject({
        start_session: { project: { name: '/path/to/project' } },
        get_inbox: { messages: [{ id: 1 }] },
        search_messages: { messages: [{}, {}] },
        list_refusals: { refusals: [{ kind: 'edit' }] },
        force_release_files: { released: [{ id: 2 }] },
        list_changes: { changes: [{ branch: 'login' }] },
        verify_project: { ok: true },
      });
    });

    it("begin with the guide's calls, and are grouped in the same order", () => {
      const operations = operationsIn(document);
      const guide = readFileSync('test/fixtures/user-guide.zh.txt', 'utf8')
        .match(/(?<=localhost:3847)\/api[\w/-]+/g)
        .map((path) => path.replace('agent-1', '{name}').replace('THREAD_ID', '{id}'));
      expect(operations.slice(0, 13).map(({ path }) => path)).toEqual(guide);
      const groups = operations.map(({ tags }) =>
        document.tags.findIndex(({ name }) => name === tags[0]),
      );
      expect(groups).toEqual(groups.toSorted((a, b) => a - b));
      for (const { summary } of operations) expect(summary).toMatch(/^.{5,70}$/);
    });
  },
  { ADMIN_TOKEN: 'admin-token' },
);
