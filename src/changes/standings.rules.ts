// Which reports stand, and whose they are.
import { createHash } from 'node:crypto';
import { Agent } from '../agents/agents.answers.js';
import { isSameName } from '../common/text.js';
import type { Instant } from '../common/time.js';
import { LIMITS } from '../protocol/limits.js';
import {
  type CheckoutPlace,
  isOnTarget,
  isSamePlace,
  workOf,
  type WorkPlace,
} from '../protocol/place.js';
import { fieldProblem } from '../protocol/problem.js';
import type { ReportHeader } from './changes.entities.js';
import { ReportInput } from './changes.inputs.js';

export const digestOfText = (text: string): string =>
  createHash('sha256').update(text).digest('hex').slice(0, 24);

export const keyOfWork = (place: WorkPlace): string => digestOfText(JSON.stringify(workOf(place)));

export function versionOf(report: ReportInput): string {
  const { branch, target, base, commits, files, unattended } = report;
  const parts = [workOf(report), branch, unattended === 'branch', target, base, commits[0], files];
  return digestOfText(JSON.stringify(parts));
}

const isBy = (name: string | undefined, { agent_name }: ReportHeader): boolean =>
  name !== undefined && agent_name !== null && isSameName(agent_name, name);

/** Whether a branch is checked out in this place. */
export const isAt = (report: ReportHeader, place: CheckoutPlace): boolean =>
  report.unattended !== 'branch' && isSamePlace(report, place);

/**
 * A token that is bound to one agent may end only that agent's report, or one that a watcher made of a
 * worktree without any. Where it says that it works proves nothing.
 */
const mayEnd = (boundTo: string | undefined, report: ReportHeader): boolean =>
  boundTo === undefined || isBy(boundTo, report) || (!report.agent_name && !!report.unattended);

export function requireOwnReport(
  boundTo: string | undefined,
  report: ReportHeader | undefined,
): void {
  if (!report || report.ended_by === 'drop' || mayEnd(boundTo, report)) return;
  throw fieldProblem(
    'forbidden',
    'checkout',
    `The report of this checkout is ${report.agent_name ?? 'a person'}'s, and this token may write only as ${boundTo}.`,
    'If that work is abandoned, run `agent-mail changes --drop` there with a token that is bound to no agent.',
  );
}

/** An agent with hooks has an `activity` for as long as its client runs. */
const hasRunningClient = (agent: Agent): boolean =>
  Boolean(agent.activity) || (agent.status === 'active' && !agent.program);

/** Whether a report takes an older one's place. That may be from before checkouts had ids, or from a clone that was made anew. */
function goesOnFrom(report: ReportInput, older: ReportHeader, running: Agent[]): boolean {
  const isSameFolder = older.checkout === report.checkout;
  if (!report.checkout_id || report.unattended === 'branch') return false;
  // Its checkout has left it, so nothing will bring it back.
  if (older.ended_by && older.checkout_id === report.checkout_id) return true;
  // A report has no id if 1.1.0 stored it, or if its checkout's git folder could not be written.
  if (!older.checkout_id && isSameFolder && older.host === report.host) return true;
  if (older.branch !== report.branch || older.clone === report.clone) return false;
  if (isBy(report.agent_name, older) && !report.unattended)
    return isSameFolder || !older.checkout_id;
  // Many clones of one image have one folder, and all are on the target.
  const isShared = !report.branch || isOnTarget(report.branch, report.target);
  const isDeserted = !running.some((agent) => hasRunningClient(agent) && isSamePlace(agent, older));
  return isSameFolder && isDeserted && !(isShared && older.checkout_id);
}

/** Where sessions share a checkout, its changes stay with the agent that first reported them. */
function authorOf(
  report: ReportInput,
  version: string,
  before: ReportHeader | undefined,
  running: Agent[],
): string | null {
  const author = running.find((agent) => agent.agent_name === before?.agent_name);
  const isUnchanged = before?.version === version;
  if (report.unattended) {
    const isTakenOver =
      report.unattended === 'worktree' && !author && !isUnchanged && before?.base === report.base;
    const renamedBy = report.unattended === 'branch' ? report.agent_name : undefined;
    return isTakenOver ? null : ((before ? before.agent_name : renamedBy) ?? null);
  }
  const stays = author && isUnchanged && isAt(before, author);
  return (stays ? undefined : report.agent_name) ?? before?.agent_name ?? null;
}

/** A report as it is stored. Sending an unattended report again unchanged neither renews it nor undoes a drop. */
export function standingOfReport(
  report: ReportInput,
  version: string,
  before: ReportHeader | undefined,
  running: Agent[],
  now: Instant,
): ReportHeader {
  const { host, checkout, branch, target, base, pushed, truncated } = report;
  const { checkout_id = null, clone = null, head = null, unattended = null } = report;
  const same = before?.version === version ? before : undefined;
  return {
    key: keyOfWork(report),
    version,
    host,
    checkout,
    checkout_id,
    clone,
    unattended,
    branch,
    target,
    base,
    head,
    pushed,
    truncated,
    agent_name: authorOf(report, version, before, running),
    ended_by: same && (unattended || same.ended_by === 'landing') ? same.ended_by : null,
    reported_at: same && unattended ? same.reported_at : now,
  };
}

/** The other reports that one makes way for, and those that it has seen land. They are listed newest first. */
export function endedBy<Other extends ReportHeader>(
  report: ReportInput,
  others: Other[],
  running: Agent[],
  boundTo: string | undefined,
): { gone: Other[]; landed: Other[] } {
  const endable = others.filter((other) => mayEnd(boundTo, other));
  const gone = endable.filter((other) => goesOnFrom(report, other, running));
  if (report.files.length > 0 && others.length - gone.length >= LIMITS.reportsPerProject)
    gone.push(others.findLast((other) => other.ended_by) ?? endable.at(-1) ?? others.at(-1)!);
  const landed = endable.filter(
    (other) => !other.ended_by && report.landed.includes(other.version),
  );
  return { gone, landed };
}
