import type { VNode } from 'preact';
import { unique } from '../../common/collections.js';
import { few } from '../../common/text.js';
import type { Refusal } from '../../files/files.answers.js';
import { REFUSAL_WORDS } from '../../protocol/refusal-words.js';
import type { ListedWaiter } from '../data/queries.js';
import { Badge } from '../parts/badge.js';
import { AgentLink } from '../parts/link.js';
import { Paths } from '../parts/paths.js';
import { Reason } from '../parts/reason.js';
import { Ago, Since } from '../parts/times.js';
import { counted } from '../parts/wording.js';
import type { Block } from './blocks.rules.js';

function WaiterRow({ waiter }: { waiter: ListedWaiter }): VNode {
  const { agent_name, paths, held_paths, blocked_by, reason, since } = waiter;
  const holders = unique(blocked_by.map((held) => held.agent_name));
  const shown = holders.length > 0 ? held_paths : paths;
  return (
    <li>
      <div class="line">
        <Badge tone="warning">{waiter.queued ? 'queued' : 'waiting'}</Badge>
        <span class="grow">
          <AgentLink name={agent_name} /> waits for {few(holders) || 'its turn in the queue'}
        </span>
        <Since time={since} />
      </div>
      <p class="detail">
        <Paths of={shown} />
        {paths.length > shown.length &&
          ` (and ${counted(paths.length - shown.length, 'free path')})`}
        <Reason text={reason} />
      </p>
    </li>
  );
}

/** An agent's refusals of one kind by one holder, the newest first. */
function RefusalRow({ refusals }: { refusals: Refusal[] }): VNode {
  const { agent_name, kind, holder, refused_at, is_blocked } = refusals[0]!;
  const paths = unique(refusals.map(({ path }) => path));
  const patterns = unique(refusals.map(({ held_path }) => held_path)).filter(
    (path) => !paths.includes(path),
  );
  return (
    <li>
      <div class="line">
        <Badge tone={is_blocked ? 'warning' : 'plain'}>{is_blocked ? 'blocked' : 'over'}</Badge>
        <span class="grow">
          <AgentLink name={agent_name} /> {REFUSAL_WORDS[kind]} <Paths of={paths} isCut />
        </span>
        <Ago time={refused_at} />
      </div>
      <p class="detail">
        {is_blocked ? 'held by' : 'it was held by'} <AgentLink name={holder} />
        {patterns.length > 0 && [' as ', <Paths of={patterns} isCut />]}
      </p>
    </li>
  );
}

export const blockedRow = (block: Block): VNode =>
  'waiter' in block ? <WaiterRow {...block} /> : <RefusalRow {...block} />;
