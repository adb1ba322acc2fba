import { fetchQuietly, runGit } from '../checkout/async-git.js';
import { branchOf, type Checkout, checkoutsOf, findCheckout } from '../checkout/checkout.js';
import { namesIn } from '../checkout/git.js';
import type { Project } from '../checkout/project.js';
import { readSettings } from '../checkout/settings.js';
import { History } from './history.js';
import { type Branch, Refs } from './refs.js';
import { Repository } from './repository.js';
import { matcherOf } from './survey.js';
import { findTarget, isLongLived } from './target.js';

const ASKING_MS = 5000;

/** What a claim or a finish needs to know of a checkout and its remote. */
export class Clone {
  readonly repository: Repository;
  readonly history: History;
  readonly refs: Refs;
  /** `origin`, or else the first that there is. */
  readonly remote: string | undefined;
  private asked?: Promise<Map<string, string> | undefined>;

  constructor(
    readonly checkout: Checkout,
    private readonly projectName: string,
  ) {
    this.repository = new Repository(checkout, projectName);
    this.history = new History(this.repository);
    this.refs = new Refs(this.repository.git);
    const remotes = this.repository.git('remote')?.split('\n') ?? [];
    this.remote = remotes.includes('origin') ? 'origin' : remotes[0] || undefined;
  }

  static of({ root, name }: Project): Clone | undefined {
    const checkout = root === undefined ? undefined : findCheckout(root);
    return checkout && new Clone(checkout, name);
  }

  /** Undefined if git does not know it. */
  commitAt(name: string): string | undefined {
    return /[\r\n]/.test(name) ? undefined : this.repository.commitsAt([`${name}^{commit}`])[0];
  }

  /** Where work on this branch goes. Work that was cut from another agent's branch does not go there. */
  targetOf(branch: string, head: string): Branch | undefined {
    const { target_branch } = readSettings(this.checkout);
    const { refs, history } = this;
    if (target_branch) return refs.named(target_branch);
    // By its name, so that the remote's branch goes before the clone's own.
    const found = refs.named(
      findTarget({ refs, history, branch, head, reports: [] }, undefined)?.name ?? '',
    );
    return found && isLongLived(found) ? found : refs.usual;
  }

  /** Another checkout of the project on this machine. */
  at(root: string): Clone | undefined {
    return Clone.of({ root, name: this.projectName });
  }

  /** The worktree that is on this branch. */
  on(branch: string): Clone | undefined {
    const checkout = checkoutsOf(this.checkout).find((each) => branchOf(each) === branch);
    return checkout && new Clone(checkout, this.projectName);
  }

  /** The files that differ from the last commit, new ones included. */
  uncommitted(): string[] {
    const status = this.repository.git(
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=all',
      '--ignore-submodules=dirty',
    );
    const isIgnored = matcherOf(readSettings(this.checkout).ignore_changes);
    return namesIn(status)
      .map((entry) => entry.slice(3))
      .filter((path) => !isIgnored(path) && !path.endsWith('/'));
  }

  /** What has been committed in this checkout since then, on whichever branch, the latest first. */
  committedSince(time: string): string[] {
    const log =
      this.repository.git(
        'log',
        '--walk-reflogs',
        '--no-show-signature',
        '--date=unix',
        '--format=%H %gd %gs',
        'HEAD',
        '--',
      ) ?? '';
    const made = [...log.matchAll(/^(\w+) HEAD@\{(\d+)\} (?:commit|cherry-pick|revert|am)\b/gm)];
    // Git notes whole seconds.
    return made
      .filter(([, , seconds]) => Number(seconds) + 1 > Date.parse(time) / 1000)
      .map(([, commit]) => commit!);
  }

  /** Brings the remote's commits, and gives whether that was done in time. */
  async fetch(...refs: string[]): Promise<boolean> {
    return (
      await runGit(this.checkout.root, [...fetchQuietly(), '--', this.remote!, ...refs], ASKING_MS)
    ).isOk;
  }

  /** The tips of the remote's branches as they are now. Undefined if it does not answer. */
  remoteTips(): Promise<Map<string, string> | undefined> {
    const ask = async (remote: string): Promise<Map<string, string> | undefined> => {
      const { isOk, stdout } = await runGit(
        this.checkout.root,
        ['ls-remote', '--heads', '--', remote],
        ASKING_MS,
      );
      const heads = [...stdout.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
      return isOk ? new Map(heads.map(([, tip, name]) => [name!, tip!])) : undefined;
    };
    return (this.asked ??= this.remote
      ? ask(this.remote)
      : Promise.resolve(new Map<string, string>()));
  }
}
