import type { ReceiptsAnswer } from '../../mail/mail.answers.js';
import type { Context } from '../service-client/call.js';
import { patientCalls } from '../service-client/patient-call.js';
import { paragraphs } from '../system/layout.js';
import type { RouteCommand } from './route-command.js';
import * as views from './views/mail-views.js';

async function showRead({ receipts }: ReceiptsAnswer, context: Context): Promise<string> {
  const shown: string[] = [];
  for (const { message_id: id } of receipts)
    shown.push(views.messageView(await patientCalls(context)('get_message', { id })));
  return paragraphs(...shown);
}

export const MAIL_COMMANDS: RouteCommand[] = [
  {
    name: 'send',
    operation: 'send_message',
    summary: 'send a message; its body is the argument, a file or stdin',
    positional: ['body_md'],
    examples: [
      'agent-mail send --to frontend,reviewer --subject "Schema changed" "Run the migration."',
      'git log -3 | agent-mail send --to "*" --subject "Merged" --ack-required',
    ],
    view: views.sentView,
  },
  {
    name: 'reply',
    operation: 'reply_message',
    summary: 'answer a message in its thread',
    positional: ['message_id', 'body_md'],
    examples: ['agent-mail reply 12 "Done."', 'agent-mail reply 12 --body-file review.md'],
    view: views.sentView,
  },
  {
    name: 'inbox',
    operation: 'get_inbox',
    summary: 'list your mail, or wait for some; this marks nothing',
    examples: ['agent-mail inbox --status open', 'agent-mail inbox --wait 2m --from frontend'],
    view: views.inboxView,
  },
  {
    name: 'read',
    operation: 'mark_read',
    summary: 'show messages in full, and mark them read',
    positional: ['message_ids'],
    omit: ['message_id'],
    examples: ['agent-mail read 12 13'],
    view: showRead,
  },
  {
    name: 'ack',
    operation: 'ack_message',
    summary: 'acknowledge messages that you have dealt with',
    positional: ['message_ids'],
    omit: ['message_id'],
    examples: ['agent-mail ack 12 13'],
    view: views.ackView,
  },
  {
    name: 'unpin',
    operation: 'unpin_message',
    summary: 'stop showing a pinned message to agents that start',
    positional: ['message_id'],
    examples: ['agent-mail unpin 12'],
    view: ({ unpinned }) => (unpinned ? 'Unpinned.' : 'It was not pinned.'),
  },
  {
    name: 'message',
    operation: 'get_message',
    summary: 'show any message and its receipts, or wait for its acks',
    positional: ['id'],
    examples: ['agent-mail message 12 --wait'],
    view: views.messageView,
  },
  {
    name: 'outbox',
    operation: 'get_outbox',
    summary: 'list the mail that you sent',
    examples: ['agent-mail outbox --awaiting-ack'],
    view: views.trackedView,
  },
  {
    name: 'messages',
    operation: 'list_messages',
    summary: "list the whole project's mail",
    examples: ['agent-mail messages --needs-attention'],
    view: views.trackedView,
  },
  {
    name: 'search',
    operation: 'search_messages',
    summary: "search the project's mail",
    positional: ['query'],
    examples: ['agent-mail search "token refresh -draft" --from frontend'],
    view: views.searchView,
  },
  {
    name: 'threads',
    operation: 'list_threads',
    summary: 'list the threads',
    examples: ['agent-mail threads --agent backend'],
    view: views.threadsView,
  },
  {
    name: 'thread',
    operation: 'get_thread',
    summary: 'read a thread, oldest message first',
    positional: ['id'],
    examples: ['agent-mail thread POL-358', 'agent-mail thread 12 --full'],
    view: views.threadView,
  },
  {
    name: 'summary',
    operation: 'get_thread_summary',
    summary: "show a thread's key points, action items and who owes what",
    positional: ['id'],
    examples: ['agent-mail summary POL-358'],
    view: views.summaryView,
  },
];
