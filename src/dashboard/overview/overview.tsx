import type { VNode } from 'preact';
import type { UnansweredAnswer } from '../../threads/threads.answers.js';
import type { Result } from '../data/use-query.js';
import { OwnMailPanel } from '../mail/own-mail-panel.js';
import { PinnedPanel } from '../mail/pinned-panel.js';
import { LatestThreads } from '../mail/thread-lists.js';
import { AgentsPanel } from './agents-panel.js';
import { AttentionPanel } from './attention-panel.js';
import { ReservationsPanel } from './reservations-panel.js';
import { useWorkforce } from './use-workforce.js';

export function Overview({ ownMail }: { ownMail: Result<UnansweredAnswer> }): VNode {
  const workforce = useWorkforce();
  return (
    <div class="overview">
      <h1 class="unseen">Overview</h1>
      <div class="stack">
        <OwnMailPanel result={ownMail} />
        <AttentionPanel shownIds={ownMail.data?.messages.map(({ id }) => id) ?? []} />
        <PinnedPanel />
        <LatestThreads />
      </div>
      <AgentsPanel {...workforce} />
      <ReservationsPanel {...workforce} />
    </div>
  );
}
