import { sleep } from '../support/processes.js';

const PATHS = [
  'src/a.ts',
  'src/b.ts',
  'src/*.ts',
  'src/ui/',
  'src/ui/x.css',
  '**/*.md',
  'docs/',
  'lib/a.c',
  'lib/b.c',
  'lib/*.h',
];
const FAIR_REFUSALS = [
  'reservation_conflict',
  'deadlock',
  'not_holder',
  'task_unavailable',
  'unknown_agent',
];
const PATIENCE_MS = 60_000;

/** An agent that repeats each write, on any instance, until it gets an answer, and notes it. */
export class RetryingAgent {
  confirmed = [];
  surprises = [];
  retries = 0;
  calls = 0;
  deadline = Infinity;

  constructor(name, others, clients, random) {
    Object.assign(this, { name, others, clients, random });
  }

  /** Whether half its patience with a write is gone. */
  get isOverdue() {
    return Date.now() > this.deadline - PATIENCE_MS / 2;
  }

  async write(route, input) {
    const idempotency_key = `${this.name} ${++this.calls}`;
    this.deadline = Date.now() + PATIENCE_MS;
    for (; Date.now() < this.deadline; this.retries++, await sleep(100)) {
      const init = { signal: AbortSignal.timeout(3000) };
      const answer = await this.random
        .pick(this.clients)
        .tryPost(route, { ...input, idempotency_key }, init)
        .catch(() => {});
      if (!answer || answer.status === 503) continue;
      if (answer.status === 200) this.confirmed.push({ ...answer.body, route });
      else if (!FAIR_REFUSALS.includes(answer.body.code))
        this.surprises.push(`${route}: ${answer.text.trim()}`);
      return answer.body;
    }
    this.surprises.push(`${route}: no answer for a minute`);
  }

  async step() {
    const { name: agent_name, random } = this;
    const to = random.pick(this.others);
    const label = `${agent_name} ${this.calls}`;
    const ttl_seconds = 1 + random.below(3);
    const dice = random.below(14);
    if (dice >= 10) await this.workOnTasks(label);
    else if (dice < 4) {
      const sent = await this.write('mail/send', {
        sender_name: agent_name,
        to,
        subject: label,
        ack_required: true,
      });
      if (sent?.message && dice === 0)
        await this.write('mail/ack', { agent_name: to, message_id: sent.message.id });
    } else if (dice < 7) {
      const paths = [random.pick(PATHS), random.pick(PATHS)];
      await this.write('files/reserve', {
        agent_name,
        paths,
        ttl_seconds,
        reason: label,
        exclusive: dice > 4,
        wait: Number(random.below(5) === 0),
        queue: random.below(3) === 0,
      });
    } else if (dice < 9) await this.write('files/release', { agent_name });
    else await this.write('files/handoff', { agent_name, to, subject: label, ttl_seconds });
  }

  /** Now and then it ends its session with a task unfinished, as one that has crashed. */
  async workOnTasks(label) {
    const { name: agent_name, random } = this;
    const { id: task_id, reviews } = this.task ?? {};
    this.task = undefined;
    if (task_id && random.below(4) === 0) return this.write('session/end', { agent_name });
    if (task_id) {
      const state = random.pick(['done', 'done', 'done', 'failed', 'open']);
      const verdict =
        reviews && state === 'done' ? random.pick(['approve', 'request_changes']) : undefined;
      const finished = await this.write('tasks/finish', {
        agent_name,
        task_id,
        state,
        verdict,
        body_md: label,
        branch: agent_name,
      });
      if (reviews || finished?.task?.state !== 'done') return;
      return this.write('tasks/create', {
        agent_name,
        subject: `${label} review`,
        reviews: task_id,
        importance: 'high',
      });
    }
    const paths = [
      random.pick([...PATHS, `own/${label}.ts`, 'resource:db']),
      `part-${random.below(30)}/`,
    ].slice(random.below(2));
    const exclusive = random.below(2) === 0;
    const made =
      random.below(2) === 0 &&
      (await this.write('tasks/create', { agent_name, subject: label, paths, exclusive }));
    if (made?.task && random.below(2) === 0)
      await this.write('tasks/update', {
        agent_name,
        task_id: made.task.id,
        subject: `${label} changed`,
        paths: paths.slice(-1),
      });
    const claim = await this.write('tasks/claim', {
      agent_name,
      wait: Number(random.below(5) === 0),
    });
    this.task = claim?.task;
  }
}
