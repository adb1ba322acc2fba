import type { Wording } from '../../protocol/next-step.js';

export const COMMAND_WORDING: Wording = {
  start_project: () => 'A project is created by its first `agent-mail start`.',
  start_agent: () => 'An agent joins with `agent-mail start`; `agent-mail agents` lists them.',
  find_message: () => 'Take ids from `agent-mail inbox`.',
  find_thread: () => "Use a message's thread or id; `agent-mail threads` lists threads.",
  find_task: () => '`agent-mail task list` lists them.',
  find_token: () => '`agent-mail token list` lists them.',
  send_token: () => 'Run `agent-mail login`, or set AGENT_MAIL_TOKEN.',
  ask_or_wait: ({ holder }) =>
    `Work on something else, ask ${holder} to release or hand off, or repeat with --wait or --queue.`,
  correct_fields: () => 'Add --help for usage and examples.',
  send_whole_export: () => 'Give the whole file that `agent-mail export` saved, unchanged.',
};

/** A Markdown list as a body, or a query such as -draft, is taken for a flag. */
export function withHyphenHint(usageError: string): string {
  return /unknown option '(?!--[a-z])/.test(usageError)
    ? `${usageError}If that is text, put it last, after --.\n`
    : usageError;
}
