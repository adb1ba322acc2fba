import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { FUZZ_RUNS } from '../support/fuzzing.js';
import { callOperation, OPERATIONS, sampleProject, sampleOf } from '../support/operations.js';
import { metric } from '../support/service.js';
import { describeOnBothDatabases } from '../support/suites.js';

/** Refuses members that the document does not mention, which it must allow for later releases. */
const closed = (schema) =>
  JSON.parse(JSON.stringify(schema), (_, value) =>
    value?.type === 'object' && Object.keys(value.properties ?? {}).length > 0
      ? { ...value, additionalProperties: false }
      : value,
  );

const AWKWARD = [
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 31,
  2 ** 53,
  1e308,
  '',
  ' ',
  '*',
  '1',
  '1e400',
  '\0',
  '\ud800',
  "'",
  '%',
  '\\',
  '__proto__',
  'constructor',
  'api',
  'web',
  'msg-1',
  'msg-99999999999999999999',
  '0000-01-01T00:00:00Z',
  '9999-12-31T23:59:59-23:59',
  '2026-02-30',
  'x'.repeat(5000),
  [],
  [[]],
  [null],
  ['api', 1],
  {},
  { toString: 1 },
];

function fitting({ type, enum: choices, minimum = 0, maximum = Number.MAX_SAFE_INTEGER, items }) {
  if (choices) return fc.constantFrom(...choices);
  if (type === 'array') return fc.array(fitting(items), { maxLength: 3 });
  if (type === 'integer') return fc.integer({ min: minimum, max: maximum });
  return type === 'boolean' ? fc.boolean() : fc.oneof(fc.string(), fc.string({ unit: 'binary' }));
}

describeOnBothDatabases(
  'the OpenAPI document',
  (service) => {
    const ajv = addFormats(new Ajv());
    const validators = new Map();
    let document;
    beforeAll(async () => {
      document = (await service().fetch('/openapi.json')).body;
      await service().post('tokens');
    });

    function expectDescribed({ method, path }, { status, headers, body }) {
      const { responses } = document.paths[path.replace(/:(\w+)/, '{$1}')][method.toLowerCase()];
      const { schema } = (responses[status] ?? responses.default).content[
        headers.get('content-type').split(';')[0]
      ];
      if (body === undefined) return;
      const shape = schema.$ref ? document.components.schemas.Problem : schema;
      if (!validators.has(shape)) validators.set(shape, ajv.compile(closed(shape)));
      validators.get(shape)(body);
      expect(validators.get(shape).errors).toBeNull();
    }

    it.each(OPERATIONS)('describes the real answer of $name', async (operation) => {
      const answer = await callOperation(await sampleProject(service()), operation);
      expect(answer.status).toBe(operation.name === 'import_project' ? 400 : 200);
      expectDescribed(operation, answer);
    });

    it.each(OPERATIONS)(
      'holds for any input to $name: no 500, and a refusal stores nothing',
      async (operation) => {
        let project = await sampleProject(service());
        const fields = Object.entries(operation.input.properties).filter(
          ([field]) => field !== 'wait',
        );
        const change = fc
          .constantFrom(...fields, ['__proto__', {}])
          .chain(([field, schema]) =>
            fc.tuple(fc.constant(field), fc.oneof(fitting(schema), fc.constantFrom(...AWKWARD))),
          );
        const length = async () => (await project.events()).length;
        for (const changes of fc.sample(
          fc.array(change, { minLength: 1, maxLength: 2 }),
          FUZZ_RUNS,
        )) {
          const input = { ...sampleOf(operation.name, project), ...Object.fromEntries(changes) };
          if (operation.method === 'GET')
            for (const [field, value] of changes)
              if (typeof value === 'object') input[field] = JSON.stringify(value);
          const before = operation.method === 'POST' && (await length());
          const answer = await callOperation(project, operation, input);
          expect([changes, answer.status < 500]).toEqual([changes, true]);
          if (before && answer.status !== 200) {
            // A short TTL from an earlier run may expire meanwhile.
            const added = (await project.events()).slice(before);
            expect(
              added.filter(({ agent_name }) => agent_name !== null && agent_name !== 'agent-mail'),
            ).toEqual([]);
          }
          // These make another address, so another route answers.
          if (!['', '.', '..'].includes(input.id ?? input.name)) expectDescribed(operation, answer);
          // After these the project's path is ambiguous, or may be gone.
          if (
            input.repo ||
            (/^(rename|delete)_project/.test(operation.name) && answer.status === 200)
          )
            project = await sampleProject(service());
        }
      },
    );

    it('describes a conflict, which the metrics count without naming anyone', async () => {
      const project = await sampleProject(service());
      const before = await metric(service(), 'agent_mail_conflicts_total');
      expectDescribed(
        OPERATIONS.find(({ name }) => name === 'reserve_files'),
        await project.tryReserve('api', 'b.ts'),
      );
      expect(await metric(service(), 'agent_mail_conflicts_total')).toBe(before + 1);
      const { text } = await service().fetch('/metrics');
      expect(new Set(text.match(/\w+(?==")/g))).toEqual(new Set(['operation', 'status', 'le']));
      for (const name of ['request_duration_seconds', 'batch_size', 'write_queue_depth', 'waiters'])
        expect(text).toContain(`# TYPE agent_mail_${name} `);
    });

    it('is shown at /docs from files that the service has', async () => {
      const anyone = service().withToken(undefined);
      const assets = [
        ...(await anyone.fetch('/docs')).text.matchAll(/(?:src|href)="(?!data:)(.+?)"/g),
      ].map(([, address]) => new URL(address, `${anyone.url}/docs/`));
      expect(assets.length).toBeGreaterThan(1);
      for (const { origin, pathname } of assets)
        expect([origin, (await anyone.fetch(pathname)).status]).toEqual([anyone.url, 200]);
    });
  },
  { ADMIN_TOKEN: 'admin-token' },
);
