import { readFileSync } from 'node:fs';

export const OPERATIONS = JSON.parse(readFileSync('dist/operations.json', 'utf8'));

/** A project in which every sample call succeeds. */
export async function sampleProject(service) {
  const project = await service.newProject('api', 'web');
  await project.send('web', 'api', {
    body_md: 'Look at src/a.ts\n\n- [ ] soon',
    ack_required: true,
    importance: 'urgent',
  });
  await project.post('session/start', { agent_name: 'gone' });
  await project.post('session/end', { agent_name: 'gone' });
  await project.reserve('api', 'a.ts');
  await project.reserve('web', 'b.ts', { reason: 'Styling' });
  await project.post('tasks/create', { agent_name: 'api', subject: 'Style', paths: 'c.css' });
  await project.post('landings/join', SAMPLES.join_landing);
  return project;
}

const api = { agent_name: 'api' };
const place = { host: 'laptop', checkout: '/work/api' };
const hash = '0123456789ab';
const change = { path: 'a.ts', kind: 'added', result: hash };

/** A valid input for each operation, acting as `api`. */
export const SAMPLES = {
  get_health: { project_path: undefined },
  list_projects: { project_path: undefined },
  start_session: api,
  heartbeat: api,
  report_activity: { ...api, activity: 'working' },
  end_session: api,
  list_agents: { counts: true },
  get_agent: { name: 'api' },
  send_message: { sender_name: 'api', to: ['web', 'later'], subject: 'Hello' },
  reply_message: { sender_name: 'api', message_id: 1, body_md: 'Done' },
  get_inbox: { ...api, wait: 0 },
  get_outbox: { agent_name: 'web' },
  get_message: { id: 1 },
  list_messages: {},
  ack_message: { ...api, message_id: 1 },
  mark_read: { ...api, message_id: 1 },
  search_messages: { query: 'look' },
  list_unanswered: {},
  list_threads: {},
  get_thread: { id: 'msg-1', receipts: true },
  get_thread_summary: { id: 'msg-1' },
  reserve_files: { ...api, paths: ['c.ts'] },
  release_files: { ...api, paths: ['a.ts', 'b.ts'] },
  renew_files: api,
  handoff_files: { ...api, to: 'web', subject: 'Yours' },
  force_release_files: { ...api, reservation_ids: [2], reason: 'Stuck' },
  check_files: { ...api, paths: ['*.ts'] },
  list_reservations: {},
  list_waiters: {},
  list_refusals: {},
  report_denial: { ...api, paths: ['b.ts'], reservation_ids: [2] },
  get_reservation_history: { path: '*.ts' },
  unpin_message: { ...api, message_id: 1 },
  create_task: { ...api, subject: 'Review', role: 'reviewer', after: [1], paths: ['d.ts'] },
  plan_tasks: {
    ...api,
    tasks: [
      { key: 'form', subject: 'Form', paths: ['e.ts'] },
      { subject: 'Review', reviews: 'form' },
    ],
  },
  update_task: { ...api, task_id: 1, importance: 'high' },
  report_landed: { ...api, tasks: [{ task_id: 1, branch: 'api', commit: hash }], landed_in: hash },
  claim_task: api,
  finish_task: { ...api, task_id: 1, state: 'cancelled' },
  list_tasks: {},
  get_task: { id: 1 },
  get_attention: { since: '8h' },
  list_changes: {},
  list_change_reports: {},
  report_changes: { ...api, ...place, branch: 'api', target: 'main', base: hash, files: [change] },
  drop_changes: { ...api, ...place },
  report_overwrite: { ...api, paths: ['b.ts'], reservation_ids: [2] },
  list_landings: {},
  list_landing_work: {},
  join_landing: { ...api, target: 'main', commit: hash, host: 'laptop', clone: 'api' },
  watch_landing: { ...api, landing_id: 1 },
  step_landing: { ...api, landing_id: 1, state: 'checking', base: hash, candidate: hash },
  end_landing: { ...api, landing_id: 1, state: 'landed', candidate: hash, files: ['z.ts'] },
  list_events: {},
  stream_events: {},
  get_access: { project_path: undefined },
  create_token: {},
  list_tokens: {},
  revoke_token: { id: 1 },
  verify_project: {},
  rebuild_project: {},
  export_project: {},
  import_project: { project_path: undefined },
  redact_text: { text: 'Look at src', reason: 'Private' },
  rename_project: {},
  delete_project: {},
  retire_agents: { ...api, names: ['gone'] },
};

/** With the fields that depend on the project. */
export function sampleOf(name, { path }) {
  const own = { rename_project: { name: `${path}-renamed` }, delete_project: { confirm: path } };
  return { ...SAMPLES[name], ...own[name] };
}

/** Calls an operation. An endless stream is only opened. */
export function callOperation(client, { name, method, path }, input = sampleOf(name, client)) {
  const [, parameter] = /:(\w+)/.exec(path) ?? [];
  const { [parameter]: value, ...fields } = input;
  const route = path.replace(/:\w+/, () => encodeURIComponent(String(value).toWellFormed()));
  if (method === 'POST') return client.tryPost(route, fields);
  return client.tryGet(route, fields, name === 'stream_events' ? { method: 'HEAD' } : {});
}
