import type { Caller } from '../../api/contract.js';
import { LIMITS } from '../../core/limits.js';
import { isSameName } from '../../core/text.js';
import type { Conflict } from '../../files/files.answers.js';
import { variable } from '../environment.js';
import { ignoreUnknownProject } from '../failure.js';
import { agentOfSession } from './identity.js';
import { SessionNotes } from './session-notes.js';

async function ownNames(call: Caller, sessionIds: string[]): Promise<string[]> {
  const names = [variable('AGENT_MAIL_AGENT')];
  for (const id of sessionIds) {
    names.push((await agentOfSession(call, id))?.agent_name);
    names.push(...(new SessionNotes(id).read()?.names ?? []));
  }
  return names.filter((name) => name !== undefined);
}

/** The exclusive reservations on these files, but for those of AGENT_MAIL_AGENT and of these sessions. */
export async function othersReservations(
  call: Caller,
  files: string[],
  sessionIds: string[],
): Promise<Conflict[]> {
  // One path that the service refuses must not leave the rest unchecked.
  const paths = files.filter((file) => Buffer.byteLength(file) <= LIMITS.pathBytes);
  const conflicts: Conflict[] = [];
  for (let from = 0; from < paths.length; from += LIMITS.pathsPerCall) {
    const answer = await call('check_files', {
      paths: paths.slice(from, from + LIMITS.pathsPerCall),
      // Only an exclusive reservation conflicts with a shared one.
      exclusive: false,
      literal: true,
    }).catch(ignoreUnknownProject);
    conflicts.push(...(answer?.conflicts ?? []));
  }
  if (conflicts.length === 0) return [];
  const own = await ownNames(call, sessionIds);
  return conflicts.filter(
    ({ reservation }) => !own.some((name) => isSameName(name, reservation.agent_name)),
  );
}
