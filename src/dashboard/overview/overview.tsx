import type { VNode } from 'preact';
import { LatestThreads } from '../mail/thread-lists.js';
import { AgentsPanel } from './agents-panel.js';
import { AttentionPanel } from './attention-panel.js';
import { ReservationsPanel } from './reservations-panel.js';
import { useWorkforce } from './use-workforce.js';

export function Overview(): VNode {
  const workforce = useWorkforce();
  return (
    <div class="overview">
      <h1 class="unseen">Overview</h1>
      <div class="stack">
        <AttentionPanel {...workforce} />
        <LatestThreads />
      </div>
      <AgentsPanel {...workforce} />
      <ReservationsPanel {...workforce} />
    </div>
  );
}
