import { counted } from '../common/plain-text.js';
import type { ReceiptsAnswer, SentAnswer, UnpinAnswer } from '../mail/mail.answers.js';
import type { EndAnswer } from '../sessions/sessions.answers.js';
import type { TaskAnswer } from '../tasks/tasks.answers.js';
import { agentsText, startText } from '../wording/briefing.js';
import * as files from '../wording/file-texts.js';
import * as mail from '../wording/mail-texts.js';
import {
  claimText,
  finishText,
  plannedText,
  tasksText,
  updatedText,
} from '../wording/task-texts.js';

type Input = Record<string, unknown>;

/** A tool as a model needs it. */
export interface BriefTool {
  /** Without one it is not listed, as a model has no need of it. It still works when it is called. */
  description?: string;
  /**
   * The fields to offer beside those that are required or name the caller, each with what its name
   * leaves unsaid. The others are still taken.
   */
  fields?: Record<string, string>;
  /** For fields that are left out. */
  defaults?(given: Input): Input;
  text(answer: never, input: Input): string;
}

const wait = 'seconds, up to 50';
const paths = 'files, folders, globs or resource:<name>';
const exclusive = 'give false for what git can merge';
const ownPaths = 'default: all of yours';
const marked = ({ receipts }: ReceiptsAnswer): string => counted(receipts.length, 'message');

export const BRIEF_TOOLS: Record<string, BriefTool> = {
  start_session: {
    description:
      'Call first, unless a hook named you. Gives your name, pinned rules, tasks and open mail.',
    fields: {
      project_path: "the checkout's absolute path",
      repo: 'its git remote',
      agent_name: 'resumes that agent; default: a new name',
      task_description: '',
      roles: 'such as reviewer',
    },
    text: startText,
  },
  end_session: {
    description: 'End your session, reservations and claims.',
    text: (answer: EndAnswer) => `Ended. ${files.releasedLine(answer)}`,
  },
  list_agents: {
    description: 'List the live agents.',
    fields: { after_name: '' },
    defaults: ({ status }) => ({ live: !status, limit: 50 }),
    text: agentsText,
  },
  send_message: {
    description: 'Send mail. High or urgent mail, or ack_required, wakes an idle agent.',
    fields: {
      to: 'names; "*" is everyone',
      body_md: '',
      importance: '',
      ack_required: '',
      thread_id: '',
      pin: 'also show it to every later agent',
    },
    text: (answer: SentAnswer, { pin }) =>
      mail.sentText(answer) + (pin === true ? ' It is pinned.' : ''),
  },
  reply_message: {
    description: 'Answer a message in its thread.',
    fields: { ack: 'also acknowledge it', reply_all: '', importance: '' },
    text: mail.sentText,
  },
  ack_message: {
    description: 'Acknowledge mail that you have dealt with.',
    fields: { message_ids: '' },
    text: (answer: ReceiptsAnswer) => `Acknowledged ${marked(answer)}.`,
  },
  mark_read: {
    text: (answer: ReceiptsAnswer) => `Marked ${marked(answer)} read.`,
  },
  unpin_message: {
    description: 'Unpin a message.',
    text: ({ unpinned }: UnpinAnswer) => (unpinned ? 'Unpinned.' : 'It was not pinned.'),
  },
  get_inbox: {
    description:
      'Read your open mail. It stays open until replied to or acknowledged. To wait, use wait; never poll.',
    fields: { status: '', thread_id: '', before_id: '', wait },
    // A wait is for new mail, as it is without `brief`.
    defaults: (given) => ((given.wait ?? null) === null ? { status: 'open' } : {}),
    text: mail.inboxText,
  },
  get_message: {
    description: 'Get a whole message, and who has acknowledged it. wait waits for all acks.',
    fields: { wait },
    text: mail.messageText,
  },
  search_messages: {
    description: 'Search all mail.',
    fields: { from: '', thread_id: '' },
    defaults: () => ({ limit: 10 }),
    text: mail.searchText,
  },
  get_thread_summary: {
    description: "A thread's decisions, blockers and open questions. Try it before get_thread.",
    fields: { id: 'of the thread or a message' },
    text: mail.summaryText,
  },
  get_thread: { description: 'Read a thread.', fields: { after_id: '' }, text: mail.threadText },
  reserve_files: {
    description:
      'Reserve before you edit, and see who else is there. If refused, do not edit: mail the holder, or queue.',
    fields: {
      paths,
      reason: '',
      ttl_seconds: 'default 3600',
      exclusive: `${exclusive}, in a checkout of your own`,
      wait,
      queue: 'if held, stay in line; mail tells you when they are yours',
    },
    text: files.reserveText,
  },
  release_files: {
    description: 'Release reservations, and leave their queue.',
    fields: { paths: ownPaths },
    text: files.releaseText,
  },
  renew_files: {
    text: files.renewText,
  },
  handoff_files: {
    description: 'Give reservations to another agent, with a message. Commit first.',
    fields: { paths: ownPaths, body_md: '', branch: '', commit: '' },
    text: files.handoffText,
  },
  force_release_files: {
    description: "End a long-silent agent's reservations. Mail it first.",
    text: files.releasedLine,
  },
  list_reservations: {
    description: 'List who holds which files.',
    fields: { path: '', after_id: '' },
    text: files.reservationsText,
  },
  list_changes: {
    description: "List everyone's unmerged changes, and where yours will conflict.",
    fields: { path: '' },
    text: files.changesText,
  },
  create_task: {
    description: 'Put up work for an agent, a role or anyone.',
    fields: {
      body_md: '',
      paths,
      exclusive,
      to: '',
      role: '',
      after: 'tasks to be done first',
      reviews: 'the task to review',
      importance: '',
    },
    text: ({ task }: TaskAnswer) => plannedText({ tasks: [task] }),
  },
  plan_tasks: {
    description:
      'Create several tasks as with create_task, all or none. after and reviews may give keys.',
    text: plannedText,
  },
  update_task: {
    description: 'Change an open task, by any field of create_task. "" clears to or role.',
    fields: { subject: '', body_md: '', paths: '', to: '', role: '', after: '', importance: '' },
    text: updatedText,
  },
  claim_task: {
    description:
      'Take the next ready task, or task_id. This reserves its files, and says where the code is that it builds on.',
    fields: { task_id: '', wait },
    text: claimText,
  },
  finish_task: {
    description:
      'Commit, then finish your task: releases its files and mails its creator, who may also cancel or reopen it.',
    fields: {
      state: 'default done; open gives it back',
      body_md: '',
      verdict: 'for a review',
      branch: '',
      commit: '',
    },
    text: finishText,
  },
  list_tasks: {
    description: 'List tasks. With ids, wait waits until all have finished.',
    fields: { state: '', ids: '', wait, after_id: '' },
    text: tasksText,
  },
};
