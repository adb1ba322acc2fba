/** What a refused caller can do next. They are public: add to them, never rename one. */
export const ACTIONS = [
  'start_project',
  'start_agent',
  'find_message',
  'find_thread',
  'find_task',
  'find_token',
  'send_token',
  'ask_or_wait',
  'correct_fields',
  'send_whole_export',
] as const;

/** Advice that depends on how the caller calls, as data: each client words it for its reader. */
export interface NextStep {
  action: (typeof ACTIONS)[number];
  /** Known names near the one that was given. */
  suggestions?: string[];
  holder?: string;
}

export type Wording = Record<NextStep['action'], (step: NextStep) => string>;

export const HTTP_WORDING: Wording = {
  start_project: () => 'A project is created by its first POST /api/session/start.',
  start_agent: () => 'An agent joins with POST /api/session/start; GET /api/agents lists them.',
  find_message: () => 'Take ids from GET /api/mail/inbox.',
  find_thread: () => "Use a message's thread_id or id; GET /api/mail/threads lists threads.",
  find_task: () => 'GET /api/tasks lists them.',
  find_token: () => 'GET /api/tokens lists them.',
  send_token: () =>
    'Send "Authorization: Bearer <token>". The admin makes tokens with `agent-mail token`.',
  ask_or_wait: ({ holder }) =>
    `Work on something else, ask ${holder} to release or hand off, or repeat with wait (seconds) or queue.`,
  correct_fields: () => 'Correct the fields listed in errors and call again.',
  send_whole_export: () =>
    'Send the whole file that GET /api/admin/export gave, unchanged; with curl use --data-binary, not -d.',
};

/** A sentence that suggests these names, followed by a space; empty when there are none. */
export function didYouMean(names: string[] = []): string {
  return names.length > 0
    ? `Did you mean ${names.map((name) => JSON.stringify(name)).join(' or ')}? `
    : '';
}

/** A problem's hint in a client's own words, where it has any for the step. */
export function hintOf(
  { hint, next }: { hint?: string; next?: NextStep },
  wording: Partial<Wording>,
): string | undefined {
  const words = next && wording[next.action]?.(next);
  return words ? didYouMean(next.suggestions) + words : hint;
}
