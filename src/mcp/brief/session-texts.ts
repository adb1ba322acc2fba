import type { Agent } from '../../agents/agents.answers.js';
import { stateOf } from '../../core/agent-state.js';
import { pressingFirst } from '../../protocol/importance.js';
import { indented, quoted, shownPath } from '../../common/plain-text.js';
import { excerpt } from '../../common/text.js';
import type { AgentsAnswer, StartAnswer } from '../../sessions/sessions.answers.js';
import { lines, PEERS_WORDS, somePaths, titled, within } from './lines.js';
import { countsLine, CUT_SHORT, headline } from './mail-texts.js';
import { taskLine } from './task-texts.js';

const PINNED_CHARACTERS = 500;

function agentLine(agent: Agent): string {
  const { agent_name, roles = [], task_description } = agent;
  const task = task_description ? ` ${quoted(task_description, 60)}` : '';
  return `- ${agent_name} (${[stateOf(agent), ...roles.slice(0, 3)].join(', ')})${task}`;
}

export function startText(answer: StartAnswer): string {
  const { agent, project, inbox, reservations, agents, pinned, tasks } = answer;
  const mail = pressingFirst([...inbox.attention, ...inbox.messages]).map((each) =>
    headline(each, 80),
  );
  const rest = [
    ...titled(
      'Pinned',
      pinned.map((each) =>
        lines(
          headline(each),
          indented(excerpt(each.body_md, PINNED_CHARACTERS), '  '),
          each.body_md.length > PINNED_CHARACTERS && CUT_SHORT,
        ),
      ),
    ),
    ...titled(
      'Your tasks',
      within(
        400,
        tasks.map((task) => taskLine(task, 80)),
      ),
    ),
    ...titled(`Open mail (${countsLine(inbox)}; get_inbox reads it)`, within(400, mail)),
    ...titled('Also here', within(500, agents.map(agentLine), 'more; list_agents has them')),
  ];
  return lines(
    `You are ${agent.agent_name}, in ${shownPath(project.name, 200)}.`,
    reservations.length > 0 &&
      `You hold ${somePaths(
        reservations.map(({ path }) => path),
        200,
      )}.`,
    rest,
    rest.length > 0 && PEERS_WORDS,
  );
}

export const agentsText = ({ agents, has_more }: AgentsAnswer): string =>
  lines(agents.map(agentLine), has_more && `More: after_name ${agents.at(-1)!.agent_name}.`) ||
  'No agents.';
