import type { VNode } from 'preact';
import { type ConflictAhead, type ConflictSide, nameOfSide } from '../../protocol/conflicts.js';
import { linesInBrief } from '../../protocol/line-ranges.js';
import { Badge } from '../parts/badge.js';
import { AgentLink } from '../parts/link.js';
import { Path } from '../parts/paths.js';
import type { Author } from './picture.rules.js';

export const AuthorName = ({ agent_name }: Author): VNode =>
  agent_name ? <AgentLink name={agent_name} /> : <span class="muted">no agent</span>;

export const branchOf = ({ branch }: Author): string => branch || 'no branch';

const FILES_SHOWN = 3;

const SideName = ({ side }: { side: ConflictSide }): VNode =>
  side.agent_name ? <AgentLink name={side.agent_name} /> : <bdi>{nameOfSide(side)}</bdi>;

export function ConflictRow({
  sides: [one, other],
  files,
  isWithTarget,
  isCut,
}: ConflictAhead & { isCut: boolean }): VNode {
  return (
    <li>
      <div class="line">
        <Badge tone="danger">conflict</Badge>
        <span class="grow">
          <SideName side={one} /> and <SideName side={other} /> will not merge
        </span>
      </div>
      <p class="detail">
        {files
          .slice(0, FILES_SHOWN)
          .map(({ path, lines }, at) => [
            at > 0 && '; ',
            <Path of={path} />,
            ` ${linesInBrief(lines, 3)}`.trimEnd(),
          ])}
        {files.length > FILES_SHOWN && (isCut ? ' and more' : ` +${files.length - FILES_SHOWN}`)} ·
        on <bdi>{branchOf(one)}</bdi> and{' '}
        {isWithTarget ? 'its target' : <bdi>{branchOf(other)}</bdi>}
      </p>
    </li>
  );
}
