import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { FolderInUse, lockFolder } from '../../protocol/folder-lock.js';
import { type Ended, gitsWords, runGit } from '../checkout/async-git.js';
import { type Checkout, checkoutWithRoot, WORKSHOP } from '../checkout/checkout.js';
import { realPath } from '../system/disk.js';
import { NOTES_FOLDER } from '../system/environment.js';
import { EXIT, Failure } from '../system/failure.js';
import { digestOf } from '../system/short-digest.js';

const GIT_MS = 600_000;

/** The clone's hooks are for its people's commits, and a check needs every file. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.sparseCheckout=false',
  'core.fsmonitor=false',
  'rerere.enabled=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

/** Outside the checkout, whose own packages and settings a check would otherwise find above it. */
export const landingFolderOf = ({ commonDir, mainRoot }: Checkout): string =>
  join(NOTES_FOLDER, 'landing', `${basename(mainRoot)}-${digestOf(commonDir)}`);

/** A worktree of our own. It is kept between landings, with what git ignores, and each lander at work in a clone has one to itself. */
export class Workshop {
  constructor(
    readonly root: string,
    private readonly checkout: Checkout,
  ) {}

  try(...args: string[]): Promise<Ended> {
    return runGit(this.root, [...SETTINGS, ...args], GIT_MS);
  }

  async git(...args: string[]): Promise<string> {
    return outputOf(await this.try(...args), args[0]!);
  }

  /** Gives it the files of this commit and no others, whatever a killed lander or a check has left. */
  async reset(commit: string): Promise<void> {
    const own = checkoutWithRoot(this.root);
    const isSound =
      own?.commonDir === realPath(this.checkout.commonDir) && own.gitDir !== own.commonDir;
    if (isSound)
      for (const name of ['index.lock', 'HEAD.lock', 'rebase-merge', 'rebase-apply'])
        rmSync(join(own.gitDir, name), { recursive: true, force: true });
    if (!isSound || !(await this.try('checkout', '--quiet', '--force', '--detach', commit)).isOk) {
      rmSync(this.root, { recursive: true, force: true });
      const adding = [
        'worktree',
        'add',
        '--quiet',
        '--force',
        '--force',
        '--detach',
        this.root,
        commit,
      ];
      outputOf(await runGit(this.checkout.root, [...SETTINGS, ...adding], GIT_MS), 'worktree');
    } else await this.git('clean', '-ffdq');
  }
}

function outputOf(ended: Ended, command: string): string {
  if (ended.isOk) return ended.stdout;
  throw new Failure(
    EXIT.refused,
    `git ${command} failed in the worktree for landing:\n${gitsWords(ended)}`,
  );
}

export async function inWorkshop<T>(
  checkout: Checkout,
  work: (workshop: Workshop) => Promise<T>,
): Promise<T> {
  for (let number = 1; ; number++) {
    const folder = join(landingFolderOf(checkout), String(number));
    const lock = await lockFolder(folder).catch((error: unknown) => {
      if (!(error instanceof FolderInUse)) throw error;
    });
    if (lock)
      return work(new Workshop(join(folder, WORKSHOP), checkout)).finally(() => lock.release());
  }
}
