import { decode } from '../../common/decode.js';
import { indented } from '../../common/plain-text.js';
import { quote } from '../../common/text.js';
import type { Landing } from '../../landings/landings.answers.js';
import type { Clone } from '../changes/clone.js';
import type { Branch } from '../changes/refs.js';
import { isLongLived } from '../changes/target.js';
import { PROJECT_FILE } from '../checkout/project.js';
import { type Ended, fetchQuietly, runGit } from '../checkout/remote-git.js';
import { type LandingSettings, landingSettingsIn, readSettings } from '../checkout/settings.js';
import { ifPossible } from '../system/disk.js';
import { EXIT, Failure, wrongUsage } from '../system/failure.js';

// The branch that work lands on, on a remote or in this clone. Nothing here uses force.

const TRANSFER_MS = 600_000;
const CANDIDATES = 'refs/agent-mail/';
const FETCH_TRIES = 3;

const refOf = (id: number, candidate: string): string => `${CANDIDATES}${id}-${candidate}`;

export const gitsWords = ({ stderr, stdout }: Ended): string =>
  indented((stderr || stdout).slice(-2000), '  ');

/** Work that was cut from another's branch does not land there unasked. */
function usualTarget(clone: Clone, branch: string, commit: string): Branch | undefined {
  const found = clone.refs.named(clone.targetOf(branch, commit)?.name ?? '');
  return found && isLongLived(found) ? found : clone.refs.usual;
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
      'Fetch it, and name it with --onto.',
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
    const file =
      this.clone.repository.gitWith({ encoding: 'latin1' })(
        'cat-file',
        'blob',
        `${tip}:${PROJECT_FILE}`,
      ) ?? '{}';
    const members = ifPossible(() => ({
      ...(JSON.parse(decode(Buffer.from(file, 'latin1'))!) as object),
    }));
    const { faults, check, ...rest } = landingSettingsIn(members);
    if (faults.length > 0)
      throw new Failure(EXIT.refused, `On ${this.name}, ${faults.join(' ')}`, 'Mend it there.');
    if (check) return { check, ...rest };
    throw new Failure(
      EXIT.refused,
      `${PROJECT_FILE} on ${this.name} has no check, so nothing can land.`,
      `Run \`agent-mail init --check "<command>"\`, and put that file on ${this.name}. An agent leaves that to its user.`,
    );
  }

  /** Git refuses this unless the candidate has all that the target has. */
  move(base: string, candidate: string): Promise<Ended> {
    if (this.remote) return this.push(`${candidate}:${this.ref}`);
    // A worktree that is on the branch must get its files too.
    const root = this.clone.on(this.ownName)?.checkout.root;
    return root
      ? runGit(
          root,
          ['merge', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--quiet', candidate],
          TRANSFER_MS,
        )
      : this.git('update-ref', '-m', 'agent-mail land', this.ref, candidate, base);
  }

  /** For landers in other clones. Gives whether the remote took it. */
  async publish(id: number, candidate: string): Promise<boolean> {
    return !!this.remote && (await this.push(`${candidate}:${refOf(id, candidate)}`)).isOk;
  }

  /** Gives whether this clone now has another's candidate. */
  async obtain({ id, candidate, published }: Landing): Promise<boolean> {
    if (this.clone.commitAt(candidate!)) return true;
    return !!this.remote && published === true && (await this.fetch(refOf(id, candidate!))).isOk;
  }

  /** Deletes the candidates of all landings but those still in line, and so also what a dead lander has left. */
  async sweep(listLine: () => Promise<number[]>): Promise<void> {
    const refs = this.remote ? [...(await this.listed(`${CANDIDATES}*`)).keys()] : [];
    const kept = refs.length > 0 ? await listLine() : [];
    const left = refs.filter(
      (ref) => ref.startsWith(CANDIDATES) && !kept.includes(parseInt(ref.slice(CANDIDATES.length))),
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

  /** The clone's own hook runs, as it may upload large files or look for secrets. */
  private push(refspec: string): Promise<Ended> {
    return this.git('push', '--quiet', '--no-follow-tags', '--', this.remote!, refspec);
  }

  private git(...args: string[]): Promise<Ended> {
    return runGit(this.clone.checkout.root, args, TRANSFER_MS);
  }
}
