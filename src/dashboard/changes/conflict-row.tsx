import type { VNode } from 'preact';
import { Badge } from '../parts/badge.js';
import { AgentLink, Link } from '../parts/link.js';
import { Paths } from '../parts/paths.js';
import type { Author, Conflict } from './picture.rules.js';

export const AuthorName = ({ agent_name }: Author): VNode =>
  agent_name ? <AgentLink name={agent_name} /> : <span class="muted">no agent</span>;

export const branchOf = ({ branch }: Author): string => branch || 'no branch';

export function ConflictRow({ sides, paths, isCut }: Conflict & { isCut: boolean }): VNode {
  const [one, other] = sides as [Author, Author];
  return (
    <li>
      <div class="line">
        <Badge tone="danger">conflict</Badge>
        <span class="grow">
          <AuthorName {...one} /> and <AuthorName {...other} /> will not merge
        </span>
      </div>
      <p class="detail">
        <Link class="plain" to={{ view: 'changes' }}>
          <Paths of={paths} isCut={isCut} />
        </Link>{' '}
        · on <bdi>{branchOf(one)}</bdi> and <bdi>{branchOf(other)}</bdi>
      </p>
    </li>
  );
}
