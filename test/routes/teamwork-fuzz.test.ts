import fc from 'fast-check';
import { chunksOf } from '../../src/common/collections.js';
import { FUZZ_RUNS } from '../support/fuzzing.js';
import { callOperation, OPERATIONS, sampleProject } from '../support/operations.js';
import { warningsOf } from '../support/service.js';
import { describeOnBothDatabases } from '../support/suites.js';

const one = fc.constantFrom;
const list = (item, maxLength = 3) => fc.array(item, { maxLength });
const some = (needed, optional = {}) =>
  fc
    .subarray(Object.entries(optional))
    .chain((chosen) => fc.record({ ...needed, ...Object.fromEntries(chosen) }));

const agent_name = one('api', 'api', 'web', 'WEB', 'gone', 'later', '审');
const id = one(1, 1, 1, 2, 2, 3, 4, 6);
const text = one('Plain words', 'the secret text', '`*', '\n', '长'.repeat(2000), '%s $1 \\');
const path = one('a.ts', 'b.ts', 'src/', '*.ts', 'resource:db', 'bin', '../x', '!a', ' ', '[a]');
const paths = fc.array(path, { minLength: 1, maxLength: 3 });
const hash = one('0'.repeat(12), 'a'.repeat(40));
const count = one(0, 1, 5, 2 ** 31);
const lines = list(fc.tuple(count, count));
const place = { host: one('one', ''), checkout: one('/a', '/b', '/c') };
/** Stands for the version of a report that is there. */
const version = fc.nat(2).map((at) => `version ${at}`);

const change = some(
  { path, kind: one('edited', 'added', 'deleted', 'binary', 'unknown') },
  {
    renamed_to: path,
    result: hash,
    earlier: list(hash),
    hunks: list(fc.record({ start: count, removed: count, new_start: count, added: count, hash })),
  },
);
const finding = some(
  { kind: one('conflict', 'stale', 'unknown'), path, lines },
  { other: fc.record({ version, path, lines }) },
);
const held = some({ agent_name, paths, reservation_ids: fc.array(id, { minLength: 1 }) });
const report = some(
  { ...place, branch: one('', 'b'), target: one('main'), base: hash, files: list(change) },
  { agent_name, compared: list(version), landed: list(version, 1), collisions: list(finding) },
);

const [key, force] = [one('a', 'b', '1'), one(true)];
const code = { branch: one('b', null), commit: hash };
const terms = (other) => ({
  to: agent_name,
  role: one('r'),
  paths,
  files: paths,
  exclusive: fc.boolean(),
  after: list(other, 2),
  reviews: other,
  body_md: text,
});

/** Few values, so that the calls meet. */
const INPUTS = {
  start_session: some({ agent_name }, { ...place, roles: list(one('r', 'R', 's')) }),
  end_session: some({ agent_name }),
  retire_agents: some({ agent_name, names: list(agent_name) }),
  report_activity: some({ agent_name, activity: one('working', 'at_prompt', 'wakeable') }),
  send_message: some(
    { sender_name: agent_name, to: list(agent_name), subject: text },
    { pin: one(true), ack_required: one(true), thread_id: one('task-1', 'TASK-2') },
  ),
  unpin_message: some({ agent_name, message_id: id }),
  reserve_files: some({ agent_name, paths }, { queue: one(true), files: paths, reason: text }),
  release_files: some({ agent_name }, { paths }),
  handoff_files: some(
    { agent_name, to: one('api', 'web', 'later'), subject: text },
    { paths, branch: text },
  ),
  force_release_files: some({ agent_name, reservation_ids: list(id), reason: text }),
  report_denial: held,
  report_overwrite: held,
  create_task: some({ agent_name, subject: text }, terms(id)),
  plan_tasks: some({
    agent_name,
    tasks: list(some({ subject: text }, { key, ...terms(fc.oneof(key, id)) })),
  }),
  update_task: some({ agent_name, task_id: id }, { ...terms(id), to: one(null, 'web'), force }),
  claim_task: some({ agent_name }, { task_id: id }),
  finish_task: some(
    { agent_name, task_id: id },
    {
      state: one('done', 'failed', 'cancelled', 'open'),
      verdict: one('approve', 'request_changes'),
      force,
      body_md: text,
      ...code,
      uncommitted: one(true),
    },
  ),
  report_landed: some({ tasks: list(some({ task_id: id, ...code })), landed_in: hash }),
  join_landing: some(
    { target: one('main', 'next'), commit: hash, host: one('one'), clone: one('a', 'b') },
    { agent_name, branch: text, task_ids: list(id), detached: one(true) },
  ),
  step_landing: some(
    { landing_id: id, state: one('checking', 'passed', 'aside'), base: hash },
    { agent_name, candidate: hash, published: fc.boolean() },
  ),
  end_landing: some(
    { landing_id: id, state: one('landed', 'conflict', 'failed', 'refused', 'abandoned') },
    { agent_name, candidate: hash, files: paths, pending: paths, detail: text },
  ),
  watch_landing: some({ landing_id: id }, { agent_name }),
  list_landings: some({}, { target: one('main') }),
  list_landing_work: some({}),
  get_attention: some({}, { since: one('8h', '1s') }),
  get_task: some({ id }),
  get_agent: some({ name: agent_name }),
  report_changes: report,
  drop_changes: some(place),
  redact_text: fc.oneof(some({ text, reason: text }), some({ message_id: id, reason: text })),
  list_changes: some({}, { agent_name, path }),
  list_tasks: some({}, { agent_name, counts: one(true) }),
  list_refusals: some({}),
  list_waiters: some({}),
  list_unanswered: some({}, { agent_name, after_id: id }),
};
const OFTEN = [
  'report_changes',
  'report_changes',
  'start_session',
  'create_task',
  'plan_tasks',
  'claim_task',
  'claim_task',
  'finish_task',
  'finish_task',
  'step_landing',
  'end_landing',
];
const call = one(...Object.keys(INPUTS), ...OFTEN).chain((name) =>
  fc.tuple(one(name), INPUTS[name]),
);

describeOnBothDatabases('calls in any order', (service) => {
  it('never fail the service, and leave a project that equals its log', async () => {
    const [faults, answered] = [[], new Set()];
    // The few ids soon name only what has ended, so each run of calls has a project of its own.
    for (const calls of chunksOf(fc.sample(call, FUZZ_RUNS * 60), 250)) {
      const project = await sampleProject(service());
      for (const [name, input] of calls) {
        const { versions } = name === 'report_changes' ? await project.get('changes/reports') : {};
        const filled = JSON.stringify(input).replace(
          /version (\d)/g,
          (_, at) => versions[at] ?? 'f'.repeat(12),
        );
        const operation = OPERATIONS.find((each) => each.name === name);
        const { status, text } = await callOperation(project, operation, JSON.parse(filled));
        if (status === 200) answered.add(name);
        if (status >= 500) faults.push(`${name} ${filled.slice(0, 500)}: ${text}`);
      }
      expect(await project.post('admin/verify')).toEqual({ ok: true, differences: [] });
    }
    expect(faults).toEqual([]);
    expect(Object.keys(INPUTS).filter((name) => !answered.has(name))).toEqual([]);
    expect(warningsOf(service())).toEqual([]);
  });
});
