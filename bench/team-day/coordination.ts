import { sleep } from '../../test/support/processes.js';

const ROLE = 'reserves';
const WAIT_SECONDS = 20;
const RETRY_MS = 3000;
/** An agent that has waited this long would have its person look. */
export const PATIENCE_MS = 6 * 60_000;

/** How an agent gets work and keeps out of others' way with agent-mail. It knows only what it is told. */
export class ThroughMail {
  /** The tasks that it has been told are its own: their ids, by their numbers. */
  claimed = new Map();

  constructor(agent) {
    Object.assign(this, { agent, terminal: agent.terminal, day: agent.day });
  }

  hear(text) {
    const [, briefed, started] =
      /has started as the agent (\S+)\. |^You are (\S+), in /.exec(text) ?? [];
    if (briefed ?? started) {
      this.agent.name = briefed ?? started;
      this.day.names.set(this.agent.name, this.agent.seat);
    }
    for (const [, id, number] of text.matchAll(/^(?:- )?[Tt]ask (\d+) \(claimed.*"Change (\d+)"/gm))
      this.claimed.set(Number(number), Number(id));
    const lost = /task (\d+) is no longer yours/.exec(text)?.[1];
    for (const [number, id] of this.claimed) {
      if (id !== Number(lost)) continue;
      this.claimed.delete(number);
      this.agent.letGo();
    }
    this.predecessor ??= /take over: call start_session with agent_name (\w+)/.exec(text)?.[1];
    this.hasMail ||= /^agent-mail: (new mail|message #|\S+ has \d+ message)|^Open mail/m.test(text);
    this.isGranted ||= text.includes('What you queued for is yours');
  }

  /** A resumed session still has its conversation. */
  forget(mishap) {
    if (mishap !== 'crash and resume') this.claimed.clear();
  }

  /** Repeats a call for as long as the service is away. */
  async call(name, input) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(RETRY_MS)) {
      const answer = await this.terminal.call(name, input);
      if (!answer.text.startsWith('unavailable')) return answer;
      if (Date.now() > deadline) throw new Error(`${name}: ${answer.text}`);
    }
  }

  async arrive() {
    const [agent_name, roles] = [this.predecessor, this.agent.seat.reserves ? [ROLE] : undefined];
    if (agent_name || roles) await this.call('start_session', { agent_name, roles });
    this.predecessor = undefined;
    if (agent_name) await this.readMail();
  }

  async putUp(tasks) {
    let last;
    for (const { subject, paths, namesPaths, followsLast } of tasks) {
      const { text } = await this.call('create_task', {
        subject,
        ...(namesPaths && { role: ROLE, paths }),
        after: followsLast && last ? [last] : undefined,
      });
      last = Number(/Created task (\d+)/.exec(text)[1]);
    }
  }

  async claim() {
    if (this.predecessor) await this.arrive();
    if (this.claimed.size === 0) await this.call('claim_task', { wait: WAIT_SECONDS });
    return [...this.claimed.keys()][0];
  }

  holds(number) {
    return this.claimed.has(number);
  }

  /** One that can be woken queues and ends its turn. The others wait in the call. */
  async reserve({ number, subject, paths, namesPaths }) {
    const wanted = { paths, reason: subject };
    if (namesPaths) return this.call('claim_task', { task_id: this.claimed.get(number) });
    const way = this.terminal.canWake ? { queue: true } : { wait: WAIT_SECONDS };
    for (let deadline = Date.now() + PATIENCE_MS; ;) {
      this.isGranted = false;
      const { text } = await this.call('reserve_files', { ...wanted, ...way });
      if (text.startsWith('Reserved for')) return;
      if (text.startsWith('Queued')) await this.agent.idle(deadline, () => this.isGranted);
      if (Date.now() < deadline) continue;
      this.agent.needsPerson(`${subject} did not get its files: ${text}`);
      deadline = Date.now() + PATIENCE_MS;
    }
  }

  async finish({ number, namesPaths }, branch) {
    const task_id = this.claimed.get(number);
    const { isError } = await this.call('finish_task', { task_id, branch });
    this.claimed.delete(number);
    if (this.agent.seat.reserves && !namesPaths) await this.call('release_files');
    return !isError;
  }

  /** Gives up what it still holds for work that it no longer knows of. */
  async tidy() {
    if (this.agent.seat.reserves) await this.call('release_files');
  }

  async readMail() {
    for (let pages = 0; this.hasMail && pages < 10; pages++) {
      this.hasMail = false;
      const { text } = await this.call('get_inbox');
      const message_ids = [...text.matchAll(/^#(\d+) from/gm)].map(([, id]) => Number(id));
      if (message_ids.length > 0) await this.call('ack_message', { message_ids });
      this.hasMail ||= /^More: /m.test(text);
    }
  }

  /** Gives whether it went to an agent that is there. */
  async sendUrgent(to, subject) {
    const { text, isError } = await this.call('send_message', {
      to,
      subject,
      importance: 'urgent',
    });
    return !isError && !text.includes('Warning recipient_ended');
  }
}

/** Without agent-mail: a shared list, from which each takes the next task. */
export class FromList {
  constructor(agent) {
    this.day = agent.day;
  }

  async claim() {
    this.number ??= this.day.list.shift()?.number;
    if (this.number === undefined) await sleep(RETRY_MS);
    return this.number;
  }

  holds(number) {
    return this.number === number;
  }

  forget(mishap) {
    if (mishap !== 'crash and resume') this.number = undefined;
  }

  putUp(tasks) {
    this.day.list.push(...tasks);
  }

  finish() {
    this.number = undefined;
    return true;
  }

  hear() {}
  arrive() {}
  reserve() {}
  tidy() {}
  readMail() {}
}
