import type { TokensAnswer } from '../../../access/tokens.answers.js';
import type { Agent } from '../../../agents/agents.answers.js';
import { fromNow, oneLine } from '../../../common/plain-text.js';
import type { Event, EventsAnswer, VerifyAnswer } from '../../../events/events.answers.js';
import type { Reservation } from '../../../files/files.answers.js';
import type { Counts, Message } from '../../../mail/mail.answers.js';
import type {
  AgentAnswer,
  AgentsAnswer,
  ProjectsAnswer,
  StartAnswer,
} from '../../../sessions/sessions.answers.js';
import { doingOf, stateOfAgent } from '../../../wording/agent-state.js';
import { readyLine, unlandedLines } from '../../../wording/briefing.js';
import { placeOf } from '../../../wording/place.js';
import { paragraphs, table } from '../../system/layout.js';
import { reservationsTable } from './file-views.js';
import { inboxView, more, showMessage } from './mail-views.js';
import { tasksTable } from './task-views.js';

export const agentsView = ({ agents }: { agents: (Agent & { counts?: Counts })[] }): string =>
  table(
    agents,
    {
      agent: ({ agent_name }) => agent_name,
      status: stateOfAgent,
      seen: ({ last_active_at }) => last_active_at && fromNow(last_active_at),
      program: ({ program }) => program,
      ...(agents.some(({ roles }) => roles) && { roles: ({ roles }) => roles?.join(', ') }),
      ...(agents.some(placeOf) && { where: placeOf }),
      ...(agents[0]?.counts && {
        unread: ({ counts }) => counts?.unread,
        'to ack': ({ counts }) => counts?.needs_ack,
      }),
      task: doingOf,
    },
    'No agents.',
  );

export const agentsPageView = (answer: AgentsAnswer): string =>
  paragraphs(
    agentsView(answer),
    more(answer.has_more ?? false, `--after-name ${answer.agents.at(-1)?.agent_name}`),
  );

export const agentView = ({ agent, counts, reservations }: AgentAnswer): string =>
  paragraphs(agentsView({ agents: [{ ...agent, counts }] }), reservationsTable(reservations));

export function startView(answer: StartAnswer): string {
  const { agent, project, resumed, inbox, reservations, agents, pinned, tasks } = answer;
  return paragraphs(
    `${resumed ? 'Resumed' : 'Started'} as ${agent.agent_name} in ${oneLine(project.name)}.`,
    ...pinned.map((message) => `Pinned: ${showMessage(message)}`),
    tasks.length > 0 && tasksTable(tasks),
    unlandedLines(answer),
    readyLine(answer),
    inbox.messages.length > 0 && inboxView(inbox),
    reservations.length > 0 && reservationsTable(reservations),
    agents.length > 0 && agentsView({ agents }),
  );
}

export const projectsView = ({ projects }: ProjectsAnswer): string =>
  table(
    projects,
    {
      project: ({ name }) => name,
      agents: ({ agent_count }) => agent_count,
      latest: ({ last_event_at }) => last_event_at && fromNow(last_event_at),
      folders: ({ paths }) => paths.join(', '),
    },
    'No projects.',
  );

type EventData = Partial<Message & { reservation: Reservation; message_id: number }>;

function gistOf(data: EventData): string {
  const { reservation, message_id, id, to, subject } = data;
  if (reservation) return `${reservation.path} (${reservation.agent_name})`;
  if (subject !== undefined)
    return `#${id}${to?.length ? ` to ${[to].flat().join(', ')}` : ''}: ${subject}`;
  return message_id ? `#${message_id}` : JSON.stringify(data);
}

export const eventLine = ({ seq, at, type, agent_name, data }: Event): string =>
  oneLine(`${seq}  ${at}  ${type}  ${agent_name ?? '-'}  ${gistOf(data)}`, 300);

export const eventsView = ({ events, has_more }: EventsAnswer): string =>
  paragraphs(
    events.map(eventLine).join('\n') || 'No events.',
    more(has_more, `--after ${events.at(-1)?.seq}`),
  );

export const verifyView = ({ differences }: VerifyAnswer): string =>
  table(
    differences,
    {
      table: (difference) => difference.table,
      missing: ({ missing }) => missing,
      unexpected: ({ unexpected }) => unexpected,
      example: ({ example }) => example,
    },
    'The read models match the log.',
  );

export const tokensView = ({ tokens }: TokensAnswer): string =>
  table(
    tokens,
    {
      id: ({ id }) => id,
      access: ({ revoked_at, read_only }) =>
        revoked_at ? 'revoked' : read_only ? 'read' : 'write',
      project: ({ project_path }) => project_path,
      agent: ({ agent_name }) => agent_name,
      label: ({ label }) => label,
    },
    'No tokens.',
  );
