import type { Signal } from '@preact/signals';
import type { InputOf } from '../../api/contract.js';
import type { Importance } from '../../core/importance.js';
import type { SentAnswer } from '../../mail/mail.answers.js';
import { stored } from '../data/stored.js';
import { notify } from '../parts/notice.js';
import { few } from '../parts/wording.js';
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

/** What sending and replying share. Strict, so that mail to a mistyped name is refused and not kept. */
export function letterOf({
  to,
  isToAll,
  body_md,
  importance,
  ack_required,
}: Draft): Required<
  Pick<InputOf<'send_message'>, 'to' | 'body_md' | 'importance' | 'ack_required' | 'strict'>
> {
  const names = to.split(/[\s,;，、；]+/).filter(Boolean);
  return { to: isToAll ? ['*'] : names, body_md, importance, ack_required, strict: true };
}

export function reportSent({ message, warnings }: SentAnswer): void {
  const recipients = few([...message.to, ...message.cc]);
  notify(recipients ? `Sent to ${recipients}.` : 'Pinned.', warnings);
}
