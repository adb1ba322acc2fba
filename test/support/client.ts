import { randomUUID } from 'node:crypto';

/** Calls one instance, perhaps in one project and with one token. Routes are relative to /api/. */
export class Client {
  constructor(url, path, token) {
    Object.assign(this, { url, path, token });
  }

  in(path) {
    return new Client(this.url, path, this.token);
  }

  via({ url }) {
    return new Client(url, this.path, this.token);
  }

  withToken(token) {
    return new Client(this.url, this.path, token);
  }

  /** A new project, with these agents started. */
  async newProject(...agents) {
    const project = this.in(`/projects/${randomUUID()}`);
    for (const agent_name of agents) await project.post('session/start', { agent_name });
    return project;
  }

  async fetch(route, { headers, ...init } = {}) {
    const authorization = this.token && { authorization: `Bearer ${this.token}` };
    const address = new URL(route, `${this.url}/api/`);
    const response = await fetch(address, { ...init, headers: { ...authorization, ...headers } });
    const text = await response.text();
    const isJson = text !== '' && /[/+]json/.test(response.headers.get('content-type'));
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : undefined,
    };
  }

  tryGet(route, input, init) {
    const given = Object.entries({ project_path: this.path, ...input });
    const query = new URLSearchParams(given.filter(([, value]) => value !== undefined));
    return this.fetch(`${route}?${query}`, init);
  }

  tryPost(route, input, init) {
    const body = JSON.stringify({ project_path: this.path, ...input });
    return this.fetch(route, { ...init, method: 'POST', body });
  }

  async get(route, input, init) {
    return answerOf(await this.tryGet(route, input, init));
  }

  async post(route, input, init) {
    return answerOf(await this.tryPost(route, input, init));
  }

  trySend(sender_name, to, more) {
    return this.tryPost('mail/send', { sender_name, to, subject: 'Hello', ...more });
  }

  async send(sender_name, to, more) {
    return answerOf(await this.trySend(sender_name, to, more)).message;
  }

  inbox(agent_name, more) {
    return this.get('mail/inbox', { agent_name, ...more });
  }

  tryReserve(agent_name, paths, more, init) {
    return this.tryPost('files/reserve', { agent_name, paths, ...more }, init);
  }

  async reserve(agent_name, paths, more) {
    return answerOf(await this.tryReserve(agent_name, paths, more)).reservations;
  }

  release(agent_name, paths) {
    return this.post('files/release', { agent_name, paths });
  }

  /** The live reservations, each as "agent path". */
  async reservations(filter) {
    const { reservations } = await this.get('files/reservations', filter);
    return reservations.map(({ agent_name, path }) => `${agent_name} ${path}`).sort();
  }

  async createTask(agent_name, subject, more) {
    return (await this.post('tasks/create', { agent_name, subject, ...more })).task;
  }

  async claim(agent_name, more) {
    return (await this.post('tasks/claim', { agent_name, ...more })).task;
  }

  finish(agent_name, task_id, more) {
    return this.post('tasks/finish', { agent_name, task_id, ...more });
  }

  /** The subjects of an agent's mail, oldest first. */
  async subjects(agent_name) {
    const { messages } = await this.inbox(agent_name, { after_id: 0, limit: 200 });
    return messages.map(({ subject }) => subject);
  }

  async events(type) {
    const events = [];
    for (;;) {
      const page = await this.get('events', { type, after: events.at(-1)?.seq ?? 0 });
      events.push(...page.events);
      if (!page.has_more) return events;
    }
  }
}

export function answerOf({ status, text, body }) {
  if (status !== 200) throw new Error(`Expected 200, got ${status}: ${text.slice(0, 600)}`);
  return body;
}

/** A refusal as "status code", for a one-line assertion. */
export const outcomeOf = ({ status, body }) => (status === 200 ? '200' : `${status} ${body?.code}`);
