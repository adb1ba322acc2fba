import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../../api/contract.js';
import { LIMITS } from '../../protocol/limits.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { Failure } from '../failure.js';
import { firstTime, isNews } from '../hooks/mail-marks.js';
import type { Actor } from '../identity/actor.js';
import { leaveRemark } from '../identity/remarks.js';
import { Turn } from '../identity/turn.js';
import { findEndpoint } from '../service/endpoint.js';
import { plainCalls } from '../service/quick-call.js';
import { readSettings } from '../workspace/settings.js';
import { readWakes, writeWakes } from './wake-notes.js';
import { isHourSpent, isPressing, isThreadSpent, wakeBy } from './wake.rules.js';
import { heldBack, hourSpent, threadSpent, wakingText } from './wording.js';

const LOOK_MS = 500;
const RETRY_MS = 2000;
/** What comes this soon after the first message is part of its burst. */
const BURST_MS = 1000;
const WAIT_SECONDS = 50;

/** Waits for the mail that is to wake an idle session. */
export class Waker {
  private readonly turn: Turn;

  constructor(private readonly actor: Actor) {
    this.turn = new Turn(actor);
  }

  /** Gives the text to wake it with. The wake is counted. */
  async next(): Promise<string> {
    for (;;) {
      const name = this.idleName();
      const mail = name ? await this.whileIdle(name) : [];
      if (name && mail.length > 0) return this.count(name, mail);
      await sleep(LOOK_MS);
    }
  }

  private idleName(): string | undefined {
    const facts = this.turn.isAtPrompt ? this.actor.session.read() : undefined;
    return facts?.endedAt ? undefined : facts?.name;
  }

  /** Gives nothing if the session stops being idle first. */
  private async whileIdle(name: string): Promise<MessageHeader[]> {
    const { project } = this.actor.session.read()!;
    const [abort, since] = [new AbortController(), this.turn.lastHookAt];
    const isAsBefore = (): boolean => this.idleName() === name && this.turn.lastHookAt === since;
    const timer = setInterval(() => isAsBefore() || abort.abort(), LOOK_MS);
    try {
      const sending = { timeoutMs: 2 * WAIT_SECONDS * 1000, signal: abort.signal };
      const mail = await this.burst(plainCalls(findEndpoint(), project, sending), name);
      return this.idleName() === name && readSettings(project).wake ? mail : [];
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!abort.signal.aborted) await sleep(RETRY_MS);
      return [];
    } finally {
      clearInterval(timer);
    }
  }

  private async burst(call: Caller, agent_name: string): Promise<MessageHeader[]> {
    let after_id = 0;
    const read = async (wait?: number): Promise<MessageHeader[]> => {
      const unread = { agent_name, status: 'unread', peek: true, limit: LIMITS.pageSize } as const;
      const { messages, has_more } = await call('get_inbox', { ...unread, after_id, wait });
      after_id = messages.at(-1)?.id ?? after_id;
      return [...messages, ...(has_more ? await read() : [])];
    };
    const first = this.waking(agent_name, await read());
    // The list is read afresh after each wait that ends empty, as the hour's limit may have passed.
    while (first.length === 0) {
      const messages = await read(WAIT_SECONDS);
      if (messages.length === 0) return [];
      first.push(...this.waking(agent_name, messages));
    }
    await sleep(BURST_MS);
    after_id = first[0]!.id - 1;
    return this.waking(agent_name, await read());
  }

  private waking(name: string, messages: MessageHeader[]): MessageHeader[] {
    const { actor } = this;
    const pressing = messages.filter((mail) => isPressing(name, mail) && isNews(actor, mail));
    if (pressing.length === 0) return [];
    const wakes = readWakes(actor.session);
    const allowed = isHourSpent(wakes, Date.now())
      ? []
      : pressing.filter((mail) => !isThreadSpent(wakes, mail));
    if (allowed.length < pressing.length) leaveRemark(actor.session, heldBack(name));
    return allowed;
  }

  /** The last wake that is allowed says so, as no hook may run after it until the person is back. */
  private count(name: string, mail: MessageHeader[]): string {
    const { session } = this.actor;
    const wakes = [...readWakes(session), wakeBy(mail, Date.now())];
    writeWakes(session, wakes);
    firstTime('woke', this.actor, mail);
    const spent = mail.find((each) => isThreadSpent(wakes, each));
    if (spent) leaveRemark(session, threadSpent(name, spent.id));
    if (isHourSpent(wakes, Date.now())) leaveRemark(session, hourSpent(name));
    return wakingText(mail.map(({ id }) => id));
  }
}
