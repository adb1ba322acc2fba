import type { AgentEvent } from '../agents/agents.events.js';
import { excerpt, nameKey } from '../common/text.js';
import { LIMITS } from '../protocol/limits.js';
import { invalidField } from '../protocol/problem.js';
import { SERVICE_NAME } from '../protocol/service-name.js';
import type { MessageHeader } from './mail.answers.js';
import { EVERYONE } from './mail.inputs.js';

export interface Addressees {
  to: string[];
  cc: string[];
}

/** Expands `*`, and keeps each name once: where it is first given, and in `to` before `cc`. */
export function distinctAddressees(
  given: Addressees,
  everyoneElse: string[],
  { mayBeNobody = false } = {},
): Addressees {
  const seen = new Set<string>();
  const expand = (field: keyof Addressees): string[] => {
    if (given[field].includes(EVERYONE) && everyoneElse.length === 0 && !mayBeNobody) {
      throw invalidField(
        field,
        `${field} has "*", but no other agent is active or idle.`,
        'Name the recipients: mail is kept for an agent that has not started.',
      );
    }
    return [...new Set(given[field])]
      .flatMap((name) => (name === EVERYONE ? everyoneElse : name))
      .filter((name) => !seen.has(nameKey(name)) && seen.add(nameKey(name)));
  };
  const addressees = { to: expand('to'), cc: expand('cc') };
  if (seen.size > LIMITS.recipients) {
    throw invalidField(
      'to',
      `The message has ${seen.size} recipients; the limit is ${LIMITS.recipients}.`,
      'Send it in several calls.',
    );
  }
  return addressees;
}

/** Coordinators write first: mail to an unknown name makes that agent expected. */
export function expectation(sender: string, newcomer: string): AgentEvent {
  return { type: 'agent.expected', agent_name: sender, data: { agent_name: newcomer } };
}

/** A reply goes to the parent's sender, or to the parent's recipients when one replies to oneself. */
export function replyAddressees(
  parent: MessageHeader,
  replier: string,
  asked: Partial<Addressees> & { reply_all: boolean },
  retired: string[] = [],
): Addressees {
  const earlier = parent.to.filter((name) => !retired.includes(name));
  const to = asked.to ?? (parent.sender_name === replier ? earlier : [parent.sender_name]);
  if (to.includes(SERVICE_NAME)) {
    throw invalidField(
      'message_id',
      `Message ${parent.id} is a notice from ${SERVICE_NAME}, which reads no mail.`,
      'Acknowledge it instead, or give `to` to discuss it with an agent.',
    );
  }
  if (to.length === 0)
    throw invalidField(
      'to',
      `Message ${parent.id} is your own, and went to nobody${parent.to.length > 0 ? ' who is not retired' : ''}.`,
      'Give `to`.',
    );
  const everyone = asked.reply_all ? [parent.sender_name, ...parent.to, ...parent.cc] : [];
  const rest = everyone.filter((name) => ![replier, SERVICE_NAME, ...retired].includes(name));
  return { to, cc: [...(asked.cc ?? []), ...rest] };
}

/** Whom a reply can go to, before it is known how the replier's name is spelled. */
export function possibleAddressees(parent: MessageHeader, asked: Partial<Addressees>): Addressees {
  return {
    to: [...(asked.to ?? []), parent.sender_name, ...parent.to],
    cc: [...(asked.cc ?? []), ...parent.cc],
  };
}

export const withoutRe = (subject: string): string => subject.replace(/^\s*(re:\s*)+/i, '');

export function replySubject(parentSubject: string): string {
  return excerpt(`Re: ${withoutRe(parentSubject)}`, LIMITS.lineCharacters);
}
