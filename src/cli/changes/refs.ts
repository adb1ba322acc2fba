import { withoutRemote } from '../../protocol/place.js';
import type { Git } from '../checkout/git.js';
import { wrongUsage } from '../system/failure.js';

/** A branch as this clone has it. */
export interface Branch {
  ref: string;
  /** With its remote, if it is a remote's. */
  name: string;
  /** Without that. */
  ownName: string;
  tip: string;
  isRemote: boolean;
  /** The ref that it tracks, if any. */
  upstream: string;
}

const USUAL = [
  'remotes/origin/HEAD',
  'remotes/origin/main',
  'remotes/origin/master',
  'heads/main',
  'heads/master',
];

const shortened = (ref: string): string => ref.replace(/^(refs\/)?(heads|remotes)\//, '');

/** A clone's branches at one moment, as it last fetched them. */
export class Refs {
  readonly branches: Branch[] = [];
  private readonly byRef = new Map<string, Branch>();

  constructor(git: Git) {
    const format = '--format=%(refname) %(objectname) %(symref) %(upstream)';
    const listing = git('for-each-ref', format, 'refs/heads', 'refs/remotes');
    if (listing === undefined)
      throw wrongUsage('git cannot read this checkout.', 'Try `git status`.');
    for (const row of listing.split('\n').filter(Boolean)) {
      const [own, tip, standsFor, upstream = ''] = row.split(' ') as [
        string,
        string,
        string?,
        string?,
      ];
      const ref = standsFor || own;
      const [name, isRemote] = [shortened(ref), ref.startsWith('refs/remotes/')];
      const branch = {
        ref,
        name,
        ownName: isRemote ? withoutRemote(name) : name,
        tip,
        isRemote,
        upstream,
      };
      this.byRef.set(own, branch);
      if (!standsFor) this.branches.push(branch);
    }
  }

  at(ref: string): Branch | undefined {
    return this.byRef.get(ref);
  }

  /** Origin's goes before the clone's own. */
  named(name: string): Branch | undefined {
    return this.first(
      ['remotes/origin', 'remotes', 'heads'].map((place) => `${place}/${shortened(name)}`),
    );
  }

  /** As a person means it: the clone's own goes first. */
  typed(name: string): Branch | undefined {
    return this.at(`refs/heads/${name}`) ?? this.named(name);
  }

  /** As another clone names it, whose remotes may not be these. */
  like(name: string): Branch | undefined {
    return this.named(name) ?? this.named(withoutRemote(name));
  }

  /** The repository's default branch. */
  get usual(): Branch | undefined {
    return this.first(USUAL);
  }

  private first(refs: string[]): Branch | undefined {
    return refs.map((ref) => this.at(`refs/${ref}`)).find(Boolean);
  }
}
