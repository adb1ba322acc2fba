// The team with agent-mail. It does what the skill teaches, and knows only what it is told.
import { Client } from '../../test/support/client.js';

export const PROJECT = 'git.example.com/acme/shop';
const WAIT_SECONDS = 30;
const PERSON = 'person';

const TOLD = {
  name: /has started as the agent (\S+)\. |^You are (\S+), in /,
  predecessor: /take over: call start_session with agent_name (\w+)/,
  claimed: /^(?:- )?[Tt]ask (\d+) \(claimed.*"(Change|Review) (\d+)"/gm,
  unlanded: /^- task \d+ "Change (\d+)": branch "(\S+)".*?(, waits for its review)?$/gm,
  approved: /"Task \d+ approves: Review (\d+)"/g,
  mail: /^agent-mail: (new mail|message #|\S+ has \d+ message)|^Open mail/m,
};

const planOf = (tasks) =>
  tasks.flatMap(({ number, paths, after, reviewing }) => [
    {
      key: `change${number}`,
      subject: `Change ${number}`,
      paths,
      exclusive: false,
      after: after === undefined ? undefined : [`change${after}`],
    },
    ...(reviewing ? [{ subject: `Review ${number}`, reviews: `change${number}` }] : []),
  ]);

class MailTeam {
  needsService = true;

  constructor(day) {
    this.day = day;
  }

  /** The first machine's instance, which is never killed. */
  get api() {
    return new Client(`http://127.0.0.1:${this.day.machines[0].port}`, PROJECT);
  }

  async putUp(tasks) {
    await this.day.agents[0].member.call('plan_tasks', { tasks: planOf(tasks) });
  }

  memberFor(agent) {
    return new Member(agent);
  }

  /** What is claimed, and finished work that no review holds back and that is not on main. */
  async inHand() {
    const { tasks } = await this.api.get('tasks', { limit: 200 });
    const isToLand = ({ id, subject, state }) =>
      state === 'done' &&
      subject.startsWith('Change') &&
      !this.day.main.has(Number(subject.split(' ')[1])) &&
      tasks.every((each) => each.reviews !== id || each.state === 'done');
    return tasks
      .filter((task) => task.state === 'claimed' || isToLand(task))
      .map(({ id, agent_name }) => [id, agent_name]);
  }

  async putBack(task_id) {
    await this.api.post('session/start', { agent_name: PERSON });
    await this.api.post('tasks/finish', {
      agent_name: PERSON,
      task_id,
      state: 'open',
      force: true,
    });
    await this.api.post('session/end', { agent_name: PERSON });
  }

  mainFailed() {}

  async notices() {
    const sent = await this.api.events('message.sent');
    return sent.filter(({ data }) => data.sender_name === 'agent-mail');
  }
}

class Member {
  /** By the tasks' numbers: the ids of those that it has claimed, and the branches that it has yet to land. */
  claimed = new Map();
  unlanded = new Map();
  approved = new Set();

  constructor(agent) {
    Object.assign(this, { agent, terminal: agent.terminal, day: agent.day });
  }

  hear(text) {
    const [, briefed, started] = TOLD.name.exec(text) ?? [];
    this.agent.name = briefed ?? started ?? this.agent.name;
    this.day.seatsByName.set(this.agent.name, this.agent.seat);
    this.predecessor ??= TOLD.predecessor.exec(text)?.[1];
    for (const [, id, , number] of text.matchAll(TOLD.claimed)) this.claimed.set(+number, +id);
    for (const [, number, branch, isHeld] of text.matchAll(TOLD.unlanded)) {
      this.unlanded.set(+number, branch);
      if (!isHeld) this.approved.add(+number);
    }
    for (const [, number] of text.matchAll(TOLD.approved)) this.approved.add(+number);
    this.hasMail ||= TOLD.mail.test(text);
  }

  /** A resumed session still has its conversation, but must be told again which task is its own. */
  forget(mishap) {
    this.claimed.clear();
    if (mishap === 'crash and resume') return;
    this.unlanded.clear();
    this.approved.clear();
  }

  /** Repeats a call for as long as the service is away. */
  async call(name, input) {
    for (; ; await this.day.pause(3)) {
      const { text, isError } = await this.terminal.call(name, input);
      if (!isError) return text;
      if (!text.startsWith('unavailable')) throw new Error(`${name}: ${text}`);
    }
  }

  async arrive() {
    if (this.predecessor) await this.call('start_session', { agent_name: this.predecessor });
    this.predecessor = undefined;
  }

  holds({ task }) {
    return this.claimed.has(task.number);
  }

  async readMail() {
    while (this.hasMail) {
      this.hasMail = false;
      const text = await this.call('get_inbox');
      const message_ids = [...text.matchAll(/^#(\d+) from/gm)].map(([, id]) => Number(id));
      if (message_ids.length > 0) await this.call('ack_message', { message_ids });
      this.hasMail ||= /^More: /m.test(text);
    }
  }

  async nextOfOwn() {
    await this.arrive();
    await this.readMail();
    const [number, branch] = [...this.unlanded].find(([each]) => this.approved.has(each)) ?? [];
    return branch && { kind: 'land', task: this.day.tasks[number], branch };
  }

  async claim() {
    const wait = Math.ceil(WAIT_SECONDS * this.day.pace);
    const [task_id] = this.claimed.values();
    const text = await this.call('claim_task', task_id ? { task_id } : { wait });
    const [[, , kind, number] = []] = text.matchAll(TOLD.claimed);
    return (
      kind && {
        kind: kind.toLowerCase(),
        task: this.day.tasks[number],
        commands: [...text.matchAll(/^To get that: (.+)/gm)].map(([, command]) => command),
        isSentBack: /^Earlier, \S+ asked for changes/m.test(text),
      }
    );
  }

  async finish({ task: { number, reviewing } }, { branch, verdict }) {
    await this.call('finish_task', { task_id: this.claimed.get(number), verdict });
    this.claimed.delete(number);
    if (verdict) return;
    this.unlanded.set(number, branch);
    this.approved[reviewing ? 'delete' : 'add'](number);
  }

  async land({ task }) {
    const { work } = this.agent;
    for (;;) {
      const { code, stdout, stderr } = await this.terminal.shell('agent-mail land');
      this.terminal.hear(stdout + stderr);
      if (code === 0) break;
      if (!stdout.includes('mend the fault, commit, and land again')) {
        this.day.failures.push(stdout + stderr);
        await this.day.pause(5);
        continue;
      }
      await work.mergeTarget();
      if (stdout.includes('undefined: ')) await work.mend(stdout);
    }
    this.unlanded.delete(task.number);
  }
}

export const withAgentMail = (day) => new MailTeam(day);
