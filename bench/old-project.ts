import { AGENTS, randomMail } from './corpus.js';

export const RARE_WORDS = { English: 'zeppelin', Chinese: '麒麟' };
const THREAD_LENGTH = 10;

function* eventsOf(path, messages) {
  yield ['project.created', null, { name: path, is_repo: false }];
  for (const agent_name of AGENTS)
    yield ['session.started', agent_name, { agent_name, resumed: false }];
  for (let id = 1; id <= messages; id++) {
    const language = id % 10 === 0 ? 'Chinese' : 'English';
    const mail = randomMail(language);
    if (id % 10_000 < 2) mail.body_md += ` ${RARE_WORDS[language]}`;
    const thread_id = `task-${Math.ceil(id / THREAD_LENGTH)}`;
    const importance = id % 50 === 0 ? 'high' : 'normal';
    yield [
      'message.sent',
      mail.sender_name,
      { id, thread_id, reply_to: null, ...mail, cc: [], importance, ack_required: id % 20 === 0 },
    ];
  }
}

/** The export of a project with this many messages, all unread, and a tenth of them Chinese. */
export function* exportOf(path, messages) {
  yield `${JSON.stringify({ format: 'agent-mail-export', version: 1, project: path, events: 1 + AGENTS.length + messages })}\n`;
  const start = Date.now() - 86_400_000;
  let seq = 0;
  for (const [type, agent_name, data] of eventsOf(path, messages)) {
    yield `${JSON.stringify({ seq: ++seq, type, version: 1, at: new Date(start + seq * 10), agent_name, data })}\n`;
  }
}
