import { decode } from '../../common/decode.js';
import type { Clone } from '../changes/clone.js';
import { PROJECT_FILE } from '../checkout/project.js';
import { type LandingSettings, landingSettingsIn } from '../checkout/settings.js';
import { ifPossible } from '../system/disk.js';

/** The settings that a commit has, or why nothing could land with them. */
export function committedSettings(
  { repository }: Clone,
  commit: string,
): Required<LandingSettings> | string {
  const file =
    repository.gitWith({ encoding: 'latin1' })('cat-file', 'blob', `${commit}:${PROJECT_FILE}`) ??
    '{}';
  const members = ifPossible(() => ({
    ...(JSON.parse(decode(Buffer.from(file, 'latin1'))!) as object),
  }));
  const { faults, check, ...rest } = landingSettingsIn(members);
  return faults[0] ?? (check ? { check, ...rest } : `${PROJECT_FILE} has no check.`);
}
