import type { Agent } from '../../agents/agents.answers.js';
import type { Caller } from '../../api/contract.js';
import { unique } from '../../core/collections.js';
import { CLIENTS } from '../clients/clients.js';
import { variable } from '../environment.js';
import { ignoreUnknownProject } from '../failure.js';
import type { Project } from './project.js';
import { sessionsIn } from './session-notes.js';

/** The sessions that this process may be part of. There are several when one tool runs another. */
export function surroundingSessions({ root }: Project): string[] {
  const clients = Object.values(CLIENTS);
  const names = [
    ...clients.flatMap(({ variables }) => variables.session ?? []),
    'AGENT_MAIL_SESSION_ID',
  ];
  const told = names.flatMap((name) => variable(name) ?? []);
  if (told.length > 0) return unique(told);
  const programs = clients
    .filter(({ variables: { marker } }) => marker && variable(marker))
    .map(({ program }) => program);
  if (programs.length === 0) return [];
  return sessionsIn(root).flatMap(({ id, program }) => (programs.includes(program) ? [id] : []));
}

export async function agentOfSession(call: Caller, session_id: string): Promise<Agent | undefined> {
  const answer = await call('list_agents', { session_id }).catch(ignoreUnknownProject);
  return answer?.agents[0];
}
