import { isPerson } from '../../protocol/activity.js';
import type { StartAnswer } from '../../sessions/sessions.answers.js';
import type { Team } from '../../wording/conventions.js';
import { worksIn } from '../checkout/place.js';
import type { Project } from '../checkout/project.js';
import { landingSettingsIn, membersOfProjectFile, readSettings } from '../checkout/settings.js';

/** How the agent that has started in this checkout is to work. */
export function teamOf(project: Project, { agents }: StartAnswer): Team {
  const { reserve_on_edit, check } = {
    ...readSettings(project),
    ...landingSettingsIn(membersOfProjectFile(project)),
  };
  // A person who only puts up tasks or reads mail from this checkout edits nothing in it.
  const isShared = agents.some(
    (other) => worksIn(other, project) && (!isPerson(other) || !!other.tasks?.length),
  );
  return {
    way: reserve_on_edit === 'always' ? 'turns' : isShared ? 'shared_checkout' : 'side_by_side',
    lands: check !== undefined,
  };
}
