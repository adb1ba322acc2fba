import type { Contract, OperationName } from './contract.js';

type Example<Name extends OperationName> = [summary: string, input: Contract[Name]['input']];
type Group = { [Name in OperationName]?: Example<Name> };

const project = { project_path: '/path/to/project' };
const first = { ...project, agent_name: 'agent-1' };
const second = { ...project, agent_name: 'agent-2' };
const place = { host: 'laptop', checkout: '/path/to/project' };

/** The body of the example for `import_project`. */
export const SMALL_EXPORT = [
  { format: 'agent-mail-export', version: 1, project: '/path/to/imported', events: 1 },
  {
    seq: 1,
    type: 'project.created',
    version: 1,
    at: '2026-01-31T09:30:00.000Z',
    agent_name: null,
    data: { name: '/path/to/imported', is_repo: false },
  },
]
  .map((line) => `${JSON.stringify(line)}\n`)
  .join('');

/**
 * The groups of /docs, with each operation's summary and least input. They are one story: in this
 * order, each works on a service that began empty.
 */
export const EXAMPLES = {
  'first steps': {
    start_session: ['Start a session, and with it the project', first],
    list_agents: ['List the agents', project],
    get_agent: ['Get one agent', { ...project, name: 'agent-1' }],
    send_message: [
      'Send a message',
      { ...project, sender_name: 'agent-1', to: ['agent-2'], subject: 'Auth module complete' },
    ],
    get_inbox: ["Read an agent's inbox", second],
    reply_message: [
      'Reply to a message',
      { ...project, sender_name: 'agent-2', message_id: 1, body_md: 'Thanks!' },
    ],
    ack_message: ['Acknowledge a message', { ...second, message_id: 1 }],
    search_messages: ['Search the mail', { ...project, query: 'auth' }],
    reserve_files: ['Reserve files', { ...first, paths: ['src/auth/*.ts', 'src/config.ts'] }],
    list_reservations: ['List who holds what', project],
    release_files: ['Release files', { ...first, paths: ['src/auth/*.ts'] }],
    get_thread_summary: ['Summarise a thread', { ...project, id: 'msg-1' }],
    get_health: ['Check that the service works', {}],
  },
  mail: {
    mark_read: ['Mark a message read', { ...first, message_id: 2 }],
    get_outbox: ['List what an agent has sent', first],
    get_message: ['Get one message, with its receipts', { ...project, id: 1 }],
    list_messages: ["List the project's mail", project],
    list_unanswered: ['List the mail that awaits an answer', project],
    list_threads: ['List the threads', project],
    get_thread: ['Read a thread', { ...project, id: 'msg-1' }],
    unpin_message: ['Unpin a message', { ...first, message_id: 1 }],
  },
  files: {
    check_files: ['Ask what would conflict', { ...project, paths: ['src/config.ts'] }],
    renew_files: ['Keep reservations for another hour', { ...first, paths: ['src/config.ts'] }],
    handoff_files: [
      'Hand reservations to another agent',
      { ...first, to: 'agent-2', subject: 'Your turn', paths: ['src/config.ts'] },
    ],
    list_waiters: ['List who waits for files', project],
    report_denial: [
      'Report a denied edit (for hooks)',
      { ...first, paths: ['src/config.ts'], reservation_ids: [2] },
    ],
    list_refusals: ['List who was lately turned away from files', project],
    force_release_files: [
      "End another agent's reservation",
      { ...first, reservation_ids: [2], holder: 'agent-2', reason: 'It has crashed' },
    ],
    get_reservation_history: ['List who held what, and when', project],
  },
  tasks: {
    create_task: ['Put up a task', { ...first, subject: 'Test the login' }],
    get_task: ['Get a task, with its attempts', { ...project, id: 1 }],
    list_tasks: ['List the tasks', project],
    claim_task: ['Claim the next task that is ready', second],
    finish_task: ['Finish a task', { ...second, task_id: 1, branch: 'login', commit: 'c0ffee1' }],
    report_landed: [
      "Say that a task's work is in the target (for the watcher)",
      {
        ...project,
        tasks: [{ task_id: 1, branch: 'login', commit: 'c0ffee1' }],
        landed_in: '0123456789ab',
      },
    ],
    plan_tasks: [
      'Put up several tasks at once',
      {
        ...first,
        tasks: [
          { key: 'form', subject: 'Add the form' },
          { subject: 'Review the form', reviews: 'form' },
        ],
      },
    ],
    update_task: ['Change an open task', { ...first, task_id: 2, importance: 'high' }],
  },
  changes: {
    report_changes: [
      "Report a checkout's unmerged changes (for the watcher)",
      {
        ...project,
        ...place,
        branch: 'login',
        target: 'main',
        base: '0123456789ab',
        files: [{ path: 'src/auth/login.ts', kind: 'added' }],
      },
    ],
    list_changes: ['List unmerged changes, and the conflicts ahead', project],
    list_change_reports: ['List the reports (for the watcher)', project],
    report_overwrite: [
      'Report a change to a held file (for the watcher)',
      { ...first, paths: ['src/config.ts'], reservation_ids: [2] },
    ],
    drop_changes: ["Forget a checkout's report", { ...project, ...place }],
  },
  landings: {
    list_landings: ['List the line of landings, and the last that have ended', project],
    list_landing_work: ["List the tasks' work that has not landed (for a lander)", project],
    join_landing: [
      'Join the line (for a lander)',
      {
        ...first,
        target: 'main',
        branch: 'login',
        commit: '0123456789ab',
        host: 'laptop',
        clone: 'a1b2',
      },
    ],
    watch_landing: ['Keep a place in line (for a lander)', { ...first, landing_id: 1 }],
    step_landing: [
      'Say how far it has come (for a lander)',
      { ...first, landing_id: 1, state: 'aside', base: '0123456789ab' },
    ],
    end_landing: [
      'Leave the line (for a lander)',
      { ...first, landing_id: 1, state: 'conflict', files: ['src/auth/login.ts'] },
    ],
  },
  sessions: {
    heartbeat: ['Show that an agent is still there', first],
    report_activity: [
      'Say what an agent is doing (for the watcher)',
      { ...first, activity: 'working' },
    ],
    end_session: ['End a session, and its reservations', second],
    retire_agents: ['Take names off the lists', { ...first, names: ['agent-2'] }],
    list_projects: ['List the projects', {}],
  },
  attention: { get_attention: ['List what needs a person', { ...project, since: '8h' }] },
  events: {
    list_events: ['Read the log', project],
    stream_events: ['Follow the log (it never ends, so use curl -N)', project],
  },
  tokens: {
    get_access: ['Ask what your token allows', {}],
    create_token: ['Make a token (with authentication on)', { read_only: true }],
    list_tokens: ['List the tokens (with authentication on)', {}],
    revoke_token: ['Revoke a token, for good (with authentication on)', { id: 1 }],
  },
  admin: {
    verify_project: ['Compare the tables with the log', project],
    rebuild_project: ['Rebuild the tables from the log', project],
    export_project: ['Export a project', project],
    import_project: ['Import an export', {}],
    redact_text: [
      'Take a text out of a project, for good',
      { ...project, text: 'the-leaked-secret', reason: 'A key was pasted' },
    ],
    rename_project: [
      'Rename a project',
      { project_path: '/path/to/imported', name: '/path/to/renamed' },
    ],
    delete_project: [
      'Delete a project, for good',
      { project_path: '/path/to/renamed', confirm: '/path/to/renamed' },
    ],
  },
} satisfies Record<string, Group>;
