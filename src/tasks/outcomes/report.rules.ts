// A task's report is the mail that its finish sends. Only there does the log have the words of that finish.
import { cut, excerpt } from '../../common/text.js';
import type { Message } from '../../mail/mail.answers.js';
import { requireRoomFor, whereItIs } from '../../mail/notices.rules.js';
import { LIMITS } from '../../protocol/limits.js';
import { REPORT_ENDINGS, REPORT_SUBJECT } from '../../protocol/report-subject.js';
import type { Task } from '../tasks.answers.js';
import type { OutcomeRecord } from '../tasks.entities.js';

export const reportSubject = (
  { id, subject }: Pick<Task, 'id' | 'subject'>,
  ending: keyof typeof REPORT_ENDINGS,
): string => excerpt(`Task ${id} ${REPORT_ENDINGS[ending]}: ${subject}`, LIMITS.lineCharacters);

export function reportBody(input: { body_md?: string; branch?: string; commit?: string }): string {
  const body = [input.body_md, ...whereItIs(input)].filter(Boolean).join('\n\n');
  return requireRoomFor('the branch and commit', body);
}

type ReadReport = Pick<OutcomeRecord, 'task_id' | 'message_id' | 'body_md' | 'branch' | 'commit'>;

/** The reverse of those two. Undefined for other mail. */
export function readReport({
  id,
  subject,
  body_md,
}: Pick<Message, 'id' | 'subject' | 'body_md'>): ReadReport | undefined {
  const task_id = Number(REPORT_SUBJECT.exec(subject)?.[1]);
  if (!task_id) return undefined;
  const paragraphs = body_md.split('\n\n');
  const takeLast = (label: string): string | null => {
    const code = new RegExp(`^${label}: (\`+) ?(.{1,400}?) ?\\1$`).exec(
      cut(paragraphs.at(-1) ?? '', 1000),
    );
    return code && paragraphs.pop() ? code[2]! : null;
  };
  const [commit, branch] = [takeLast('Commit'), takeLast('Branch')];
  return { task_id, message_id: id, body_md: paragraphs.join('\n\n') || null, branch, commit };
}
