import { nearNames } from '../../common/near-names.js';
import { quote } from '../../common/text.js';
import { type Project, PROJECT_FILE } from './project.js';
import {
  LANDING_SETTINGS,
  landingSettingsIn,
  membersOfProjectFile,
  readSettings,
  SETTINGS,
} from './settings.js';

const NAMES = Object.keys({ ...SETTINGS, ...LANDING_SETTINGS });

/** Wrong values, and names that look like a slip. Any other may be a later release's. */
export function settingFaults(project: Pick<Project, 'root'>): string[] {
  const members = membersOfProjectFile(project) ?? {};
  const slips = Object.keys(members)
    .filter((name) => name !== 'repo' && !NAMES.includes(name))
    .flatMap((name) => {
      const near = nearNames(name, NAMES).join(' or ');
      return near ? `${PROJECT_FILE} has no setting ${quote(name)}; did you mean ${near}?` : [];
    });
  return [...readSettings(project).faults, ...landingSettingsIn(members).faults, ...slips];
}
