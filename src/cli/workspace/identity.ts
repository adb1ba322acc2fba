import type { Agent } from '../../agents/agents.answers.js';
import type { AgentsAnswer } from '../../sessions/sessions.answers.js';
import { variable } from '../environment.js';
import { ignoreUnknownProject } from '../failure.js';
import type { QuickCall } from '../service/quick-call.js';
import type { Project } from './project.js';
import { sessionsIn } from './session-notes.js';

/** Where coding tools put the session's id for the commands that they run. */
const SESSION_VARIABLES = [
  'CODEX_THREAD_ID',
  'CURSOR_CONVERSATION_ID',
  'CLAUDE_CODE_SESSION_ID',
  'AGENT_MAIL_SESSION_ID',
];

/** Some tools tell a command only that they run it. */
const PROGRAM_VARIABLES = {
  GEMINI_CLI: 'gemini-cli',
  CURSOR_AGENT: 'cursor',
  CLAUDECODE: 'claude-code',
};

/** The sessions that this process may be part of. There are several when one tool runs another. */
export function surroundingSessions({ root }: Project): string[] {
  const told = SESSION_VARIABLES.flatMap((name) => variable(name) ?? []);
  if (told.length > 0) return [...new Set(told)];
  const programs = Object.entries(PROGRAM_VARIABLES).flatMap(([name, program]) =>
    variable(name) ? [program] : [],
  );
  if (programs.length === 0) return [];
  return sessionsIn(root).flatMap(({ id, program }) => (programs.includes(program) ? [id] : []));
}

export async function agentOfSession(call: QuickCall, id: string): Promise<Agent | undefined> {
  const answer = await call<AgentsAnswer>('GET', '/api/agents', { session_id: id }).catch(
    ignoreUnknownProject,
  );
  return answer?.agents[0];
}
