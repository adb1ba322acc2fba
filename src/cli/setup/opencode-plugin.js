// Passes opencode's events to `agent-mail hook opencode`, and offers agent-mail's MCP tools.
import { spawn } from 'node:child_process';

// prettier-ignore
const SETUP = {};

const HOOK_TIMEOUT_MS = 10_000;
const WAKE_CODE = 75;
const NOT_RUNNING =
  'agent-mail could not be run, so edits are not checked against reservations and mail is not announced.';
/** It arrives as the user's words, so what peers wrote goes in the system prompt instead. */
const KEEP_GOING =
  'agent-mail: mail is still open, urgent or awaiting an ack. Read it with get_inbox.';

/** Runs one of agent-mail's commands on an event. */
function run(command, event, timeout) {
  const [program, ...args] = [
    ...SETUP.words,
    command,
    'opencode',
    ...(SETUP.isUser ? ['--user'] : []),
  ];
  // On Windows npm installs a command as a script, which only a shell can start.
  const shell = process.platform === 'win32' && program !== 'node';
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: event.cwd, shell, timeout }).on('error', reject);
    const output = { stdout: '', stderr: '' };
    for (const name of Object.keys(output))
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    child.on('close', (code) => resolve({ code, ...output }));
    child.stdin.on('error', () => {}).end(JSON.stringify(event));
  });
}

/** The hook's reply; undefined if it could not be run. */
const runHook = (event) =>
  run('hook', event, HOOK_TIMEOUT_MS)
    .then(({ code, stdout }) => (code === 0 ? JSON.parse(stdout || '{}') : undefined))
    .catch(() => undefined);

export const AgentMail = async ({ client, directory }) => {
  /** By id: the session that it is a subagent of, and what its system prompt says for us. */
  const sessions = new Map();
  const isServer = ['serve', 'web', 'acp'].includes(process.argv[2]);
  const isHeadless = process.argv[2] === 'run';
  const underway = new Set();
  let [hasFailed, isExiting] = [false, false];

  function show(message) {
    if (isHeadless) console.error(message);
    else
      client.tui
        .showToast({ body: { message, variant: 'warning', duration: 20_000 } })
        .catch(() => {});
  }

  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      sessions.set(id, { root: parent && ((await sessionOf(parent)).root ?? parent) });
    }
    return sessions.get(id);
  }

  async function hook(hook_event_name, id, more) {
    const { root } = await sessionOf(id);
    const ids = root ? { session_id: root, agent_id: id } : { session_id: id };
    // Any other hook would start the session again.
    if (isExiting && hook_event_name !== 'SessionEnd') return {};
    const running = runHook({ hook_event_name, ...ids, cwd: directory, ...more });
    underway.add(running);
    let reply = await running.finally(() => underway.delete(running));
    if (!reply && !hasFailed)
      [hasFailed, reply] = [true, { context: NOT_RUNNING, notice: NOT_RUNNING }];
    if (reply?.notice) show(reply.notice);
    return reply ?? {};
  }

  /** With the person's last choices: the default agent may be allowed more than theirs. */
  async function prompt(id, text) {
    // As opencode exits, a prompt would load this plugin anew, and start the session again.
    if (isExiting || isHeadless) return;
    const { agent, model } = sessions.get(id);
    const body = { agent, model, parts: [{ type: 'text', text }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  /** The command ends at once if one waits already, and with the session. */
  async function wakeOnMail(id) {
    const event = { hook_event_name: 'Stop', session_id: id, cwd: directory };
    const { code, stderr } = await run('wake', event);
    if (code === WAKE_CODE) await prompt(id, stderr.trim());
  }

  const started = () => [...sessions].filter(([, { hasStarted }]) => hasStarted).map(([id]) => id);

  return {
    async config(config) {
      const environment = SETUP.isUser ? { AGENT_MAIL_ONLY_WIRED: '1' } : {};
      (config.mcp ??= {})['agent-mail'] ??= {
        type: 'local',
        command: [...SETUP.words, 'mcp', '--brief'],
        environment,
      };
      if (SETUP.allowed.length === 0) return;
      if (typeof config.permission !== 'object')
        config.permission = config.permission ? { '*': config.permission } : {};
      for (const tool of SETUP.allowed) config.permission[`agent-mail_${tool}`] ??= 'allow';
      if (config.permission['*'] !== 'deny')
        config.permission[`agent-mail_${SETUP.asked}`] ??= 'ask';
    },

    async 'chat.message'({ sessionID: id, agent, model }, { parts }) {
      const session = Object.assign(await sessionOf(id), { agent, model });
      if (!session.root && !session.hasStarted) {
        // In a terminal, a further session is what /new or /clear makes.
        const source = !isServer && started().length > 0 ? 'clear' : 'startup';
        session.hasStarted = true;
        session.briefing = (await hook('SessionStart', id, { source })).context;
      }
      const { context } = await hook('UserPromptSubmit', id, { prompt: parts[0]?.text });
      session.news = [session.keptGoingBy, context].filter(Boolean);
      session.wasKeptGoing = Boolean(session.keptGoingBy);
      session.keptGoingBy = undefined;
    },

    async 'experimental.chat.system.transform'({ sessionID: id }, { system }) {
      const { briefing, news = [] } = sessions.get(id) ?? {};
      system.push(...[briefing, ...news].filter(Boolean));
    },

    async 'shell.env'({ sessionID: id }, { env }) {
      if (id) env.AGENT_MAIL_SESSION_ID = id;
    },

    async 'tool.execute.before'({ tool, sessionID: id, callID }, { args }) {
      if (!/edit|write|patch|bash|^agent-mail_/.test(tool)) return;
      const event = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const { refusal, input } = await hook('PreToolUse', id, event);
      if (refusal) throw new Error(refusal);
      Object.assign(args, input);
    },

    async 'tool.execute.after'({ tool, sessionID: id, args }, result) {
      const { context } = await hook('PostToolUse', id, { tool_name: tool, tool_input: args });
      if (context && result.content) result.content.push({ type: 'text', text: context });
      else if (context) result.output += `\n\n${context}`;
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID;
      const session = sessions.get(id);
      const [, step] =
        /^(?:permission|question)\.(?:v2\.)?(asked|replied|rejected)$/.exec(type) ?? [];
      if (session && step)
        await hook(step === 'asked' ? 'PermissionRequest' : 'PermissionReplied', id);
      if (!session?.hasStarted) return;
      if (type === 'session.compacted') await hook('PreCompact', id);
      if (type === 'session.deleted') await hook('SessionEnd', id);
      if (type !== 'session.idle') return;
      session.keptGoingBy = (
        await hook('Stop', id, { stop_hook_active: session.wasKeptGoing })
      ).refusal;
      if (session.keptGoingBy) await prompt(id, KEEP_GOING);
      else if (!isServer && !isHeadless) wakeOnMail(id).catch(() => {});
    },

    async dispose() {
      isExiting = true;
      await Promise.all(underway);
      for (const id of started()) await hook('SessionEnd', id);
    },
  };
};

// Written by `agent-mail init`. Delete this line to keep your own changes to this file.
