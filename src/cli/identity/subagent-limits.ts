import type { OperationName } from '../../api/contract.js';
import { isSameName } from '../../common/text.js';
import type { Input } from '../service/known-operations.js';
import type { Actor } from './actor.js';

const MARKS_MAIL_READ: OperationName[] = ['mark_read', 'ack_message', 'reply_message'];

/** Why a subagent may not make this call as `name`: its session's agent would lose mail or files unawares. */
export function refusalFor(
  actor: Actor,
  name: string,
  operation: OperationName,
  input: Input,
): string | undefined {
  const isBorrowed = actor.isSubagent && isSameName(name, actor.session.read()?.name ?? '');
  if (!isBorrowed) return undefined;
  if (MARKS_MAIL_READ.includes(operation))
    return `This mail is for ${name}, whose subagent you are. Leave it open, and mention it in your report.`;
  if (operation === 'end_session' || (operation === 'release_files' && input.paths === undefined))
    return `You are a subagent of ${name}, which is still working. Release only the paths that you reserved.`;
  return undefined;
}
