import { signal } from '@preact/signals';
import { useRef } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import type { UnansweredAnswer } from '../../threads/threads.answers.js';
import { ignoring } from '../data/failure.js';
import { useQuery, type Result } from '../data/use-query.js';
import { navigate, route } from '../place/route.js';

const OWN_MAIL_LISTED = 5;
const NONE: UnansweredAnswer = { messages: [], total: 0, has_more: false };

/** A page that is served over plain HTTP from another machine has no notifications. */
export const permission = signal(isSecureContext ? globalThis.Notification?.permission : 'denied');

export async function askToNotify(): Promise<void> {
  permission.value = await Notification.requestPermission();
}

function announce({ id, thread_id: thread, sender_name, subject }: MessageHeader): void {
  const { project } = route.peek();
  // With one tag, several tabs show it once.
  const shown = new Notification(`Mail from ${sender_name}`, {
    body: subject,
    tag: `${project} ${id}`,
  });
  shown.onclick = () => {
    focus();
    navigate({ project, thread, message: id });
  };
}

/** What waits for the person. It is read in a hidden tab too, as that is when they need telling. */
export function useOwnMail(agent_name: string | undefined): Result<UnansweredAnswer> {
  const lastIds = useRef(new Map<string, number>()).current;
  const announceNew = async (call: Caller, name: string): Promise<void> => {
    const inbox = await call('get_inbox', {
      agent_name: name,
      peek: true,
      limit: OWN_MAIL_LISTED,
    }).catch(ignoring('unknown_agent'));
    const messages = inbox?.messages ?? [];
    const known = lastIds.get(name) ?? Infinity;
    lastIds.set(name, messages[0]?.id ?? 0);
    messages.filter(({ id, read_at }) => id > known && !read_at).forEach(announce);
  };
  return useQuery({
    key: ['own mail', agent_name, permission.value],
    topics: ['message'],
    everyMs: 5000,
    worksHidden: true,
    load: async (call) => {
      if (!agent_name) return NONE;
      const [answer] = await Promise.all([
        call('list_unanswered', { agent_name, limit: OWN_MAIL_LISTED }).catch(
          ignoring('unknown_agent'),
        ),
        permission.peek() === 'granted' && announceNew(call, agent_name),
      ]);
      return answer ?? NONE;
    },
  });
}
