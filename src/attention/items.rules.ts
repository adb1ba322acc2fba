import { type Agent, LIVE_STATUSES } from '../agents/agents.answers.js';
import { groupBy, unique } from '../common/collections.js';
import { quoted, shownPath } from '../common/plain-text.js';
import { few } from '../common/text.js';
import { type Instant, millisecondsBetween } from '../common/time.js';
import { type AttentionAnswer, type AttentionItem, KINDS } from './attention.answers.js';

// What all kinds of item have in common.

/** An agent may be at its prompt, and a task without a taker, for this long before that is news. */
const PATIENCE_MS = 3 * 60_000;

export const hasLasted = (since: Instant, now: Instant): boolean =>
  millisecondsBetween(since, now) >= PATIENCE_MS;

export const isRunningAgent = ({ status }: Agent): boolean =>
  LIVE_STATUSES.some((each) => each === status);

type Place = Pick<AttentionItem, 'host' | 'checkout' | 'branch'>;

/** Where it leaves the place out, that is its agent's. */
export type Finding = Omit<AttentionItem, 'key' | keyof Place> &
  Partial<Place> & { about: unknown };

export const fewPaths = (paths: string[]): string =>
  few(unique(paths).map((path) => shownPath(path, 300)));

export const titleOf = (id: number, subject: string): string => `task ${id} ${quoted(subject, 80)}`;

/** Only a dialog is more pressing than urgent mail. */
const rankOfItem = ({ kind, message }: AttentionItem): number =>
  message?.importance === 'urgent' ? 0.5 : KINDS.indexOf(kind);

/** Mail keeps its order, which is by importance. Of the rest the oldest comes first. `unlisted` counts the mail that is not among the findings. */
export function arranged(
  findings: Finding[],
  agents: Agent[],
  limit: number,
  unlisted: number,
): Pick<AttentionAnswer, 'items' | 'more'> {
  const byName = new Map(agents.map((agent) => [agent.agent_name, agent]));
  const all = findings.map(({ about, ...finding }): AttentionItem => {
    const {
      host = null,
      checkout = null,
      branch = null,
    } = 'host' in finding ? finding : (byName.get(finding.agent_name ?? '') ?? {});
    return {
      ...finding,
      key: `${finding.kind} ${JSON.stringify(about)}`,
      host,
      checkout,
      branch: branch || null,
    };
  });
  all.sort(
    (a, b) => rankOfItem(a) - rankOfItem(b) || (a.message ? 0 : a.since.localeCompare(b.since)),
  );
  const distinct = [...groupBy(all, ({ key }) => key).values()].map(([first]) => first!);
  const byKind = [...groupBy(distinct, ({ kind }) => kind)];
  const kept = new Set(byKind.flatMap(([, items]) => items.slice(0, limit)));
  const more = byKind.map(([kind, { length }]) => ({
    kind,
    count: Math.max(0, length - limit) + (kind === 'unanswered' ? unlisted : 0),
  }));
  return {
    items: all.filter((item) => kept.has(item)),
    more: more.filter(({ count }) => count > 0),
  };
}
