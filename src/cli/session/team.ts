import type { Agent } from '../../agents/agents.answers.js';
import { isPerson } from '../../protocol/activity.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import type { Team } from '../../wording/conventions.js';
import { worksIn } from '../checkout/place.js';
import type { Project } from '../checkout/project.js';
import { landingSettingsIn, membersOfProjectFile, readSettings } from '../checkout/settings.js';
import type { SessionState } from './session.state.js';

/** How the agent that has started in this checkout is to work. `caller` is its session, which may still have another name. */
export function teamOf(project: Project, { agents }: StartAnswer, caller?: SessionState): Team {
  const { reserve_on_edit, check } = {
    ...readSettings(project),
    ...landingSettingsIn(membersOfProjectFile(project)),
  };
  // Where there are subagents, the caller may be one of them, and then shares the checkout with its session.
  const ownNames = caller?.subagents.length === 0 ? caller.names : [];
  // A person who only puts up tasks or reads mail from this checkout edits nothing in it.
  const mayEdit = (other: Agent): boolean => !isPerson(other) || !!other.tasks?.length;
  const isShared = agents.some(
    (other) => worksIn(other, project) && mayEdit(other) && !ownNames.includes(other.agent_name),
  );
  return {
    way: reserve_on_edit === 'always' ? 'turns' : isShared ? 'shared_checkout' : 'side_by_side',
    lands: check !== undefined,
  };
}
