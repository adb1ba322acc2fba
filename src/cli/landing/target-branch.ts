import { join, resolve } from 'node:path';
import { quote } from '../../common/text.js';
import type { Landing } from '../../landings/landings.answers.js';
import type { Clone } from '../changes/clone.js';
import type { Branch } from '../changes/refs.js';
import { type Ended, fetchQuietly, gitsWords, runGit } from '../checkout/async-git.js';
import { type Checkout, checkoutsOf } from '../checkout/checkout.js';
import { gitIn } from '../checkout/git.js';
import { type LandingSettings, readSettings } from '../checkout/settings.js';
import { textIn } from '../system/disk.js';
import { EXIT, Failure, wrongUsage } from '../system/failure.js';
import { committedSettings } from './committed-settings.js';
import type { Workshop } from './workshop.js';

// The branch that work lands on, on a remote or in this clone. Nothing here uses force.

const TRANSFER_MS = 600_000;
const CANDIDATES = 'refs/agent-mail/';
const FETCH_TRIES = 3;

const refOf = (id: number, candidate: string): string => `${CANDIDATES}${id}-${candidate}`;

const PROTECTED =
  'the remote has refused it. If the branch is protected, do not get round that: push your own branch, and open a pull request';

export interface Refused {
  kind: 'refused';
  why: string;
  /** Git's own words. */
  output: string;
}

const isRebasing = ({ gitDir }: Checkout, ref: string): boolean =>
  ['rebase-merge', 'rebase-apply'].some(
    (name) => textIn(join(gitDir, name, 'head-name'))?.trim() === ref,
  );

/** A fork's work does not land upstream unasked. */
export function usualTarget(clone: Clone, branch: string, commit: string): Branch | undefined {
  const found = clone.targetOf(branch, commit);
  return found && (clone.refs.at(`refs/remotes/origin/${found.ownName}`) ?? found);
}

export class TargetBranch {
  /** As its line knows it, and as people here do. */
  readonly ownName: string;
  readonly name: string;
  readonly remote: string | undefined;
  private readonly ref: string;

  private constructor(
    private readonly clone: Clone,
    private readonly branch: Branch,
  ) {
    ({ ownName: this.ownName, name: this.name } = branch);
    this.remote = branch.isRemote ? branch.name.slice(0, -branch.ownName.length - 1) : undefined;
    this.ref = `refs/heads/${branch.ownName}`;
  }

  static of(clone: Clone, branch: string, commit: string, onto?: string): TargetBranch {
    const named = onto?.trim() ?? readSettings(clone.checkout).target_branch;
    const found = named ? clone.refs.named(named) : usualTarget(clone, branch, commit);
    if (found) return new TargetBranch(clone, found);
    throw wrongUsage(
      named
        ? `The target branch ${quote(named)} is not in this clone.`
        : 'It is not clear which branch to land on.',
      'Fetch it, and name it with --onto. A clone of a single branch first needs `git remote set-branches --add origin <target>`.',
    );
  }

  /** Where it stands now. This clone then has that commit, as after a fetch. */
  async tip(): Promise<string> {
    const { clone, remote, ref } = this;
    for (let tries = 1; ; tries++) {
      const tip = remote ? (await this.listed(ref)).get(ref) : clone.commitAt(ref);
      if (!tip)
        throw new Failure(
          EXIT.refused,
          `${this.name} no longer exists.`,
          'Name another with --onto.',
        );
      if (!remote || clone.commitAt(this.branch.ref) === tip) return tip;
      const fetched = await this.fetch(`+${ref}:${this.branch.ref}`);
      // Another worktree's fetch may have had the ref locked.
      if (clone.commitAt(tip)) return tip;
      if (tries === FETCH_TRIES)
        throw new Failure(
          EXIT.refused,
          `${this.name} could not be fetched:\n${gitsWords(fetched)}`,
        );
    }
  }

  /** A branch cannot choose its own check. */
  settingsAt(tip: string): Required<LandingSettings> {
    const settings = committedSettings(this.clone, tip);
    if (typeof settings !== 'string') return settings;
    throw new Failure(
      EXIT.refused,
      `Nothing can land on ${this.name}: ${settings}`,
      `The check must be on ${this.name} itself. If you are an agent, ask your user to set it with \`agent-mail init --check "<command>"\`, and to commit and push that.`,
    );
  }

  /** Git refuses this unless the candidate has all that the target has. Undefined if it has moved. */
  async move(workshop: Workshop, base: string, candidate: string): Promise<Refused | undefined> {
    const refusal = ({ isOk, stderr, stdout }: Ended, why: string): Refused | undefined =>
      isOk
        ? undefined
        : {
            kind: 'refused',
            why: `it has passed the check, but ${why}`,
            output: [stdout, stderr].join('\n').trim(),
          };
    if (this.remote) {
      const pushed = await this.push(workshop, `${candidate}:${this.ref}`);
      const isProtected = pushed.stderr.includes('[remote rejected]');
      return refusal(pushed, isProtected ? PROTECTED : 'the push has failed');
    }
    const rebasing = checkoutsOf(this.clone.checkout).find((each) => isRebasing(each, this.ref));
    if (rebasing)
      return {
        kind: 'refused',
        why: `${rebasing.root} is rebasing ${this.name}, and could undo it`,
        output: '',
      };
    // A worktree that is on the branch must get its files too.
    const root = this.clone.on(this.ownName)?.checkout.root;
    if (!root)
      return refusal(
        await this.git('update-ref', '-m', 'agent-mail land', this.ref, candidate, base),
        'git would not move it',
      );
    return refusal(
      await runGit(
        root,
        ['merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--quiet', candidate],
        TRANSFER_MS,
      ),
      `${root} is on ${this.name} and could not take it. Leave what is not committed there to whoever works there`,
    );
  }

  /** For landers in other clones. Gives whether the remote took it. */
  async publish(workshop: Workshop, id: number, candidate: string): Promise<boolean> {
    return (
      !!this.remote && (await this.push(workshop, `${candidate}:${refOf(id, candidate)}`)).isOk
    );
  }

  /** Gives whether this clone now has another's candidate. */
  async obtain({ id, candidate, published }: Landing): Promise<boolean> {
    if (this.clone.commitAt(candidate!)) return true;
    return !!this.remote && published === true && (await this.fetch(refOf(id, candidate!))).isOk;
  }

  /** Deletes the published candidates of the landings that have ended. The line is asked only if there are any. */
  async sweep(askLine: () => Promise<(id: number) => boolean>): Promise<void> {
    const refs = this.remote ? [...(await this.listed(`${CANDIDATES}*`)).keys()] : [];
    if (refs.length === 0) return;
    const hasEnded = await askLine();
    const left = refs.filter(
      (ref) => ref.startsWith(CANDIDATES) && hasEnded(parseInt(ref.slice(CANDIDATES.length))),
    );
    if (left.length > 0)
      await this.git(
        'push',
        '--quiet',
        '--no-verify',
        '--',
        this.remote!,
        ...left.map((ref) => `:${ref}`),
      );
  }

  /** The tip of a branch of this clone, or else of the remote. */
  async tipOf(name: string): Promise<string> {
    const { clone, remote } = this;
    const ref = `refs/heads/${remote && name.startsWith(`${remote}/`) ? name.slice(remote.length + 1) : name}`;
    const own = clone.refs.at(`refs/heads/${name}`)?.tip;
    const tip = own ?? (remote && (await this.listed(ref)).get(ref));
    if (tip && !clone.commitAt(tip)) await this.fetch(ref);
    const commit = clone.commitAt(tip || name);
    if (commit) return commit;
    throw wrongUsage(
      `There is no branch ${quote(name)} here${remote ? ` or on ${remote}` : ''}.`,
      'Its author may have to push it.',
    );
  }

  private async listed(pattern: string): Promise<Map<string, string>> {
    const listing = await this.git('ls-remote', '--', this.remote!, pattern);
    if (!listing.isOk)
      throw new Failure(
        EXIT.refused,
        `${this.remote} could not be reached:\n${gitsWords(listing)}`,
      );
    return new Map(
      [...listing.stdout.matchAll(/^(\w+)\t(.+)$/gm)].map(([, tip, ref]) => [ref!, tip!]),
    );
  }

  private fetch(refspec: string): Promise<Ended> {
    return this.git(...fetchQuietly(), '--', this.remote!, refspec);
  }

  /** The clone's own hook runs, as it may upload large files or look for secrets. It does so among the candidate's files. */
  private push({ root }: Workshop, refspec: string): Promise<Ended> {
    const { root: own } = this.clone.checkout;
    const hooks = gitIn(own)('rev-parse', '--git-path', 'hooks')!;
    const url = gitIn(own)('remote', 'get-url', '--push', '--', this.remote!) ?? '';
    const relative = /^(?![^/]*:)[^/~]/.test(url)
      ? ['-c', `url.${resolve(own, url)}.insteadOf=${url}`]
      : [];
    const settings = ['-c', `core.hooksPath=${resolve(own, hooks)}`, ...relative];
    return runGit(
      root,
      [...settings, 'push', '--quiet', '--no-follow-tags', '--', this.remote!, refspec],
      TRANSFER_MS,
    );
  }

  private git(...args: string[]): Promise<Ended> {
    return runGit(this.clone.checkout.root, args, TRANSFER_MS);
  }
}
