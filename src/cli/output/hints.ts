import { isRefusal, type Failure } from '../failure.js';

/** The service's hints name routes and members of its answer, which a command line does not show. */
const REWORDINGS: Record<string, string> = {
  'POST /api/session/start': '`agent-mail start`',
  'GET /api/agents': '`agent-mail agents`',
  'GET /api/mail/inbox': '`agent-mail inbox`',
  'GET /api/mail/threads': '`agent-mail threads`',
  'GET /api/tokens': '`agent-mail token list`',
  'GET /api/admin/export': '`agent-mail export`',
  '; with curl use --data-binary, not -d': '',
  'with wait (seconds)': 'with --wait',
  'Correct the fields listed in errors and call again.': 'Add --help for usage and examples.',
};

export function hintOf(failure: Failure): string | undefined {
  if (isRefusal(failure, 'unauthorized')) return 'Run `agent-mail login`, or set AGENT_MAIL_TOKEN.';
  return Object.entries(REWORDINGS).reduce(
    (hint, [theirs, ours]) => hint?.replaceAll(theirs, ours),
    failure.hint,
  );
}

/** A Markdown list as a body, or a query such as -draft, is taken for a flag. */
export function withHyphenHint(usageError: string): string {
  return /unknown option '(?!--[a-z])/.test(usageError)
    ? `${usageError}If that is text, put it last, after --.\n`
    : usageError;
}
