import { paragraphs } from '../system/layout.js';
import type { RouteCommand } from './route-command.js';
import { asides, releasedView } from './views/file-views.js';
import {
  agentsPageView,
  agentsView,
  agentView,
  projectsView,
  startView,
} from './views/project-views.js';

export const AGENT_COMMANDS: RouteCommand[] = [
  {
    name: 'start',
    operation: 'start_session',
    summary: 'start or resume a session, and see your mail and reservations',
    examples: ['agent-mail start --as backend --task "Login page"', 'agent-mail start'],
    view: startView,
  },
  {
    name: 'heartbeat',
    operation: 'heartbeat',
    summary: 'show that you are there, and say what you are working on',
    examples: ['agent-mail heartbeat --task "Reviewing the API"'],
    view: (answer) => paragraphs(agentsView({ agents: [answer.agent] }), asides(answer)),
  },
  {
    name: 'end',
    operation: 'end_session',
    summary: 'end your session and its reservations',
    examples: ['agent-mail end --as backend'],
    view: (answer) =>
      paragraphs(
        `Ended ${answer.agent.agent_name}.`,
        answer.released.length > 0 && releasedView(answer),
      ),
  },
  {
    name: 'agents',
    operation: 'list_agents',
    summary: 'list the agents',
    examples: ['agent-mail agents --status active --counts'],
    view: agentsPageView,
  },
  {
    name: 'agent',
    operation: 'get_agent',
    summary: 'show one agent and its reservations',
    positional: ['name'],
    examples: ['agent-mail agent backend'],
    view: agentView,
  },
  {
    name: 'projects',
    operation: 'list_projects',
    summary: 'list the projects',
    examples: ['agent-mail projects'],
    view: projectsView,
  },
];
