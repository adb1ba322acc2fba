import { unique } from '../common/collections.js';
import { isSameName } from '../common/text.js';
import { addSeconds, type Instant } from '../common/time.js';
import type { Reservation } from '../files/files.answers.js';
import { filePattern } from '../files/patterns/covering.js';
import { commonPath } from '../files/patterns/overlap.js';
import { patternOf } from '../files/patterns/pattern.js';
import { WorkBudget } from '../files/patterns/work-budget.js';
import { inBrief, type Notice, pathList, whereItIs } from '../mail/notices.rules.js';
import { fieldProblem, Problem } from '../protocol/problem.js';
import { ENDINGS, type Landing } from './landings.answers.js';
import type { LandingEvent } from './landings.events.js';
import type { EndLandingInput, JoinInput, StepInput } from './landings.inputs.js';
import type { PendingReview } from './work.queries.js';

/** A lander that has been silent for this long is not coming back. */
const ABANDONED_SECONDS = 60;
const FILES_KEPT = 50;

export const abandonedAt = ({ seen_at }: { seen_at: Instant }): Instant =>
  addSeconds(seen_at, ABANDONED_SECONDS);

export const hasEnded = ({ state }: Landing): boolean =>
  (ENDINGS as readonly string[]).includes(state);

export const landingEvent = (type: LandingEvent['type'], landing: Landing): LandingEvent => ({
  type,
  agent_name: landing.agent_name,
  data: { landing },
});

export function requireOwn(landing: Landing | undefined, id: number, agentName = ''): Landing {
  if (!landing)
    throw fieldProblem(
      'unknown_landing',
      'landing_id',
      `This project has no landing ${id}.`,
      'GET /api/landings lists them.',
    );
  if (isSameName(landing.agent_name ?? '', agentName)) return landing;
  throw fieldProblem(
    'not_holder',
    'agent_name',
    `Landing ${id} is ${landing.agent_name ?? 'a person'}'s.`,
    'Only its own lander can change it.',
  );
}

export function requireReviewed([review]: PendingReview[]): void {
  if (!review) return;
  const { id, reviews, state, outcome } = review;
  const standing =
    state === 'failed'
      ? 'has failed'
      : outcome === 'request_changes'
        ? 'has asked for changes, and not approved since'
        : 'is still open';
  throw new Problem(
    'review_pending',
    `This counts as work of task ${reviews}, whose review, task ${id}, ${standing}. Nothing was landed.`,
    {
      hint: 'What is committed while a task is claimed counts as its work. Once the task is finished, its author is mailed the verdict, and can land what is approved.',
    },
  );
}

export function joined(
  id: number,
  input: JoinInput,
  agent_name: string | null,
  now: Instant,
): Landing {
  const { target, branch, commit, task_ids = [], host, clone, detached } = input;
  return {
    id,
    agent_name,
    target,
    branch,
    commit,
    task_ids: unique(task_ids),
    host,
    clone,
    detached,
    state: 'merging',
    base: null,
    candidate: null,
    published: null,
    files: [],
    detail: null,
    joined_at: now,
    updated_at: now,
  };
}

export function stepped(
  landing: Landing,
  { state, base, candidate, published }: StepInput,
  now: Instant,
): Landing {
  return {
    ...landing,
    state,
    base,
    candidate: candidate ?? null,
    published: published ?? null,
    updated_at: now,
  };
}

export type End = Pick<EndLandingInput, 'state' | 'candidate' | 'files' | 'detail'>;

export const ended = (
  landing: Landing,
  { state, candidate, files = [], detail }: End,
  now: Instant,
): Landing => ({
  ...landing,
  state,
  candidate: candidate ?? null,
  files: state === 'conflict' ? files.slice(0, FILES_KEPT) : [],
  detail: detail ?? null,
  updated_at: now,
});

/** A task's reservations end with its claim. */
export function reservationsLanded(
  held: Reservation[],
  files: string[],
  pending: string[],
): Reservation[] {
  const [own, budget] = [held.filter(({ task_id }) => !task_id), new WorkBudget()];
  const touchedBy = (paths: string[]): Set<number> => {
    const patterns = paths.flatMap((path) => filePattern(path, budget) ?? []);
    const touches = (reservation: Reservation): boolean => {
      const pattern = patternOf(reservation);
      return patterns.some((file) => commonPath(pattern, file, budget) !== undefined);
    };
    return new Set(own.filter(touches).map(({ id }) => id));
  };
  const [landed, kept] = [touchedBy(files), touchedBy(pending)];
  return own.filter(({ id }) => landed.has(id) && !kept.has(id));
}

export function outcomeNotice(landing: Landing): Notice | undefined {
  const { agent_name, detached, state, branch, commit, target, files, detail, candidate } = landing;
  if (!detached || !agent_name) return undefined;
  const work = inBrief([branch || commit.slice(0, 12)]);
  return state === 'landed'
    ? {
        to: agent_name,
        importance: 'normal',
        subject: `${work} has landed on ${target}`,
        body_md: whereItIs({ commit: candidate ?? undefined }).join(''),
      }
    : {
        to: agent_name,
        importance: 'high',
        subject: `${work} has not landed on ${target}`,
        body_md: [detail, pathList(files)].filter(Boolean).join('\n\n'),
        advice: state === 'conflict' || state === 'failed' ? ['turnedBack'] : [],
      };
}
