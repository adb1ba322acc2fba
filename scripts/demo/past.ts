import type { Details } from '../../src/agents/agents.events.js';
import type { Reservation } from '../../src/files/files.answers.js';
import type { Message } from '../../src/mail/mail.answers.js';
import type { Task } from '../../src/tasks/tasks.answers.js';
import { answerOf, type Client } from '../../test/support/client.js';

const MINUTE = 60_000;

/**
 * Writes a project's past as an export and imports it. The routes stamp every write with the
 * present, so only an import can give a project idle agents and a timeline worth looking at.
 */
export class Past {
  private readonly lines: string[] = [];
  private readonly began = Date.now();
  private time = 0;
  private lastMessageId = 0;
  private lastReservationId = 0;
  private lastTaskId = 0;

  constructor(
    private readonly project: string,
    minutesAgo: number,
  ) {
    this.at(minutesAgo).record('project.created', null, { name: project, is_repo: false });
  }

  /** Sets the time of what follows. It must not go back. */
  at(minutesAgo: number): this {
    this.time = this.began - minutesAgo * MINUTE;
    return this;
  }

  start(agent_name: string, task_description: string, more?: Details): void {
    const data = { agent_name, resumed: false, task_description, ...more };
    this.record('session.started', agent_name, data);
  }

  end(agent_name: string): void {
    this.record('session.ended', agent_name, { agent_name, cause: 'requested' });
  }

  send(sender_name: string, to: string[], subject: string, more?: Partial<Message>): Message {
    const id = ++this.lastMessageId;
    const defaults = {
      reply_to: null,
      cc: [],
      body_md: '',
      importance: 'normal',
      ack_required: false,
    };
    const message = { id, thread_id: `msg-${id}`, sender_name, to, subject, ...defaults, ...more };
    this.record('message.sent', sender_name, message);
    return message as Message;
  }

  reply(parent: Message, sender_name: string, body_md: string, more?: Partial<Message>): Message {
    const { id: reply_to, thread_id, subject } = parent;
    const details = { reply_to, thread_id, body_md, ...more };
    return this.send(sender_name, [parent.sender_name], `Re: ${subject}`, details);
  }

  read({ id: message_id }: Message, agent_name: string): void {
    this.record('message.read', agent_name, { message_id, agent_name });
  }

  ack(message: Message, agent_name: string): void {
    this.read(message, agent_name);
    this.record('message.acked', agent_name, {
      message_id: message.id,
      agent_name,
      was_owed: true,
    });
  }

  reserve(
    agent_name: string,
    path: string,
    reason: string,
    minutes = 90,
    exclusive = true,
  ): Reservation {
    const times = { created_at: this.instant(), expires_at: this.instant(minutes) };
    const reservation = {
      id: ++this.lastReservationId,
      agent_name,
      path,
      exclusive,
      reason,
      ...times,
    };
    this.record('reservation.granted', agent_name, { reservation });
    return reservation;
  }

  release(reservation: Reservation): void {
    this.record('reservation.released', reservation.agent_name, {
      reservation,
      cause: 'requested',
    });
  }

  force(reservation: Reservation, by: string, reason: string): void {
    this.record('reservation.released', by, { reservation, cause: 'forced', reason });
  }

  pin({ id: message_id, sender_name }: Message): void {
    this.record('message.pinned', sender_name, { message_id });
  }

  /** A task, and how far it has come. Its claim reserves nothing. */
  task(
    created_by: string,
    subject: string,
    { state, agent_name = null, ...more }: Partial<Task> = {},
  ): void {
    const task_id = ++this.lastTaskId;
    this.record('task.created', created_by, {
      id: task_id,
      subject,
      created_by,
      thread_id: `task-${task_id}`,
      importance: 'normal',
      body_md: '',
      to: null,
      role: null,
      paths: [],
      files: [],
      after: [],
      ...more,
    });
    if (agent_name) this.record('task.claimed', agent_name, { task_id, agent_name });
    if (state)
      this.record('task.finished', agent_name ?? created_by, { task_id, state, agent_name });
    if (!state || !agent_name || agent_name === created_by) return;
    const thread_id = `task-${task_id}`;
    this.read(
      this.send(agent_name, [created_by], `Task ${task_id}, ${state}: ${subject}`, { thread_id }),
      created_by,
    );
  }

  /** Returns a client of the new project. */
  async importInto(service: Client): Promise<Client> {
    const { project, lines } = this;
    const header = { format: 'agent-mail-export', version: 1, project, events: lines.length };
    const body = [JSON.stringify(header), ...lines, ''].join('\n');
    answerOf(await service.fetch('admin/import', { method: 'POST', body }));
    return service.in(project);
  }

  private instant(minutesLater = 0): string {
    return new Date(this.time + minutesLater * MINUTE).toISOString();
  }

  private record(type: string, agent_name: string | null, data: object): void {
    const seq = this.lines.length + 1;
    this.lines.push(
      JSON.stringify({ seq, type, version: 1, at: this.instant(), agent_name, data }),
    );
  }
}
