import type { Signal } from '@preact/signals';
import type { Agent } from '../../agents/agents.answers.js';
import type { InputOf } from '../../api/contract.js';
import { few, isSameName } from '../../common/text.js';
import type { SentAnswer } from '../../mail/mail.answers.js';
import type { Importance } from '../../protocol/importance.js';
import { stored } from '../data/stored.js';
import { notify } from '../parts/notice.js';
import { route } from '../place/route.js';

export interface Draft {
  to: string;
  isToAll: boolean;
  subject: string;
  body_md: string;
  importance: Importance;
  ack_required: boolean;
  /** Set for a reply. It is fixed once the form is entered, so new mail cannot redirect the draft. */
  parentId?: number;
  parentSender?: string;
  pin?: boolean;
  reply_all: boolean;
}

export const BLANK_DRAFT: Draft = {
  to: '',
  isToAll: false,
  subject: '',
  body_md: '',
  importance: 'normal',
  ack_required: false,
  reply_all: false,
};

/** The unsent reply in a thread, or the unsent new message, of the open project. */
export const draftIn = (thread = ''): Signal<Draft | undefined> =>
  stored(`draft ${thread} ${route.peek().project}`);

type Letter = Pick<InputOf<'send_message'>, 'importance' | 'ack_required' | 'strict'> & {
  to: string[];
  body_md: string;
};

/** What sending and replying share. Mail to a name that is not listed is refused, and not kept. */
export function letterOf(draft: Draft, listed: Agent[] = []): Letter {
  const { isToAll, body_md, importance, ack_required } = draft;
  const to = isToAll ? ['*'] : draft.to.split(/[\s,;，、；]+/).filter(Boolean);
  const isListed = (name: string): boolean =>
    listed.some(({ agent_name }) => isSameName(agent_name, name));
  return { to, body_md, importance, ack_required, strict: !to.every(isListed) };
}

export function reportSent({ message, warnings }: SentAnswer): void {
  const recipients = few([...message.to, ...message.cc]);
  notify(recipients ? `Sent to ${recipients}.` : 'Pinned.', warnings);
}

/** What was typed on while a text was being sent. One that was rewritten meanwhile stays whole. */
export const withoutSent = (now: string, sent: string): string =>
  now.startsWith(sent) ? now.slice(sent.length).trimStart() : now;
