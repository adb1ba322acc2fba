import { checkoutsAround } from '../checkout/checkout.js';
import { gitIn } from '../checkout/git.js';
import { projectFileOf, type Project } from '../checkout/project.js';
import { isFolder } from '../system/disk.js';
import { filesAt, writes, type Effect, type GitAt } from './effects.js';
import { fileEffects } from './file-commands.js';
import { gitEffects } from './git-commands.js';
import { asBash } from './powershell.js';
import { stepsOf } from './script.js';

/** What a shell command plainly does to files. Where its text leaves doubt, it does nothing. */
export function shellEffects(
  { command, isPowerShell }: { command: string; isPowerShell: boolean },
  cwd: string,
  own: Project | undefined,
): Effect[] {
  const gitAt: GitAt = (folder) => {
    const around = isFolder(folder) ? checkoutsAround(folder) : [];
    const isOurs = around.some(
      (checkout) => checkout.root === own?.root || projectFileOf(checkout),
    );
    return isOurs ? gitIn(folder) : undefined;
  };
  const ofGit = gitEffects(gitAt);
  return stepsOf(isPowerShell ? asBash(command) : command, { cwd }).flatMap((step) => {
    const outputs = step.outputs.flatMap((output) => filesAt(step, output, gitAt));
    const effects = step.program === 'git' ? ofGit(step) : fileEffects(step, gitAt);
    return [...writes(outputs, true), ...effects].map((effect) => ({
      ...effect,
      agent: step.agent,
    }));
  });
}
