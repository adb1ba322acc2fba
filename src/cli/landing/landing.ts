// A landing from its joining to its end, as the service hears of it.
import { hostname } from 'node:os';
import { unique } from '../../common/collections.js';
import { oneLine } from '../../common/plain-text.js';
import { cut, unstorable } from '../../common/text.js';
import type { Reservation } from '../../files/files.answers.js';
import type { Ending, Landing } from '../../landings/landings.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { tasksWithWorkIn } from '../changes/landed-tasks.js';
import { ensureId } from '../checkout/checkout-id.js';
import { namesIn } from '../checkout/git.js';
import { LIST_NAMES } from '../checkout/new-changes.js';
import type { Context } from '../service-client/call.js';
import { isUnreachable, messageOf } from '../system/failure.js';
import { digestOf } from '../system/short-digest.js';
import { warn } from '../system/terminal.js';
import type { Job } from './job.js';
import { Lander } from './lander.js';
import { detailForService, type LandingSummary, summaryOf } from './outcome.js';
import { PlaceInLine } from './place-in-line.js';
import { tasksInWork } from './tasks-in-work.js';
import { inWorkshop } from './workshop.js';

export async function joinLine(
  job: Job,
  tip: string,
  agent_name: string | undefined,
  detached: boolean,
): Promise<Landing> {
  const { clone, work, target, call } = job;
  const { landing } = await call('join_landing', {
    agent_name,
    target: target.ownName,
    commit: work.commit,
    branch: cut(work.branch, LIMITS.labelCharacters),
    host: hostname(),
    clone: ensureId(clone.checkout.commonDir) ?? digestOf(clone.checkout.commonDir),
    detached,
    task_ids: await tasksInWork(job, tip, agent_name),
  });
  return landing;
}

const sendable = (paths: string[]): string[] =>
  paths
    .filter(
      (path) => path.trim() && Buffer.byteLength(path) <= LIMITS.pathBytes && !unstorable(path),
    )
    .slice(0, LIMITS.pathsPerCall);

/** The files that have landed, and those that the checkout has changed further. */
function filesOf({ clone, work }: Job, base: string): { files: string[]; pending: string[] } {
  const changed = (span: string): string[] =>
    namesIn(clone.repository.git('diff', ...LIST_NAMES, span, '--'));
  const pending = unique([...clone.uncommitted(), ...changed(`${work.commit}...HEAD`)]);
  return {
    files:
      pending.length > LIMITS.pathsPerCall ? [] : sendable(changed(`${base}...${work.commit}`)),
    pending: sendable(pending),
  };
}

/** A task may have been finished meanwhile, with this commit or with another, so git is asked again. */
async function reportTasks(
  { call, clone, work }: Job,
  { task_ids, agent_name }: Landing,
  landed_in: string,
): Promise<void> {
  if (task_ids.length === 0) return;
  const { unlanded } = await call('list_change_reports', {});
  const tasks = tasksWithWorkIn(
    clone,
    work.commit,
    unlanded.filter(({ task_id }) => task_ids.includes(task_id)),
  );
  if (tasks.length > 0)
    await call('report_landed', { agent_name: agent_name ?? undefined, tasks, landed_in });
}

/** Deletes this landing's candidates, and any that a dead lander has left. Without the service it cannot tell which those are. */
function sweepAfter({ target, call }: Job, { id }: Landing): Promise<void> {
  return target.sweep(async () => {
    const answer = await call('list_landings', { limit: 1 }).catch(() => undefined);
    return (each) => each === id || (!!answer && !answer.line.some((other) => other.id === each));
  });
}

export async function runLanding(
  job: Job,
  context: Context,
  landing: Landing,
  signal: AbortSignal,
): Promise<LandingSummary & { released: Reservation[] }> {
  const place = new PlaceInLine(context, landing);
  signal.addEventListener('abort', () => place.fail(signal.reason as Error));
  const sweep = (): Promise<void> => sweepAfter(job, landing).catch(() => {});
  let outcome: LandingSummary;
  let base: string;
  try {
    signal.throwIfAborted();
    const verdict = await inWorkshop(job.clone.checkout, (workshop) =>
      new Lander(job, workshop, place).run(),
    );
    [outcome, base] = [await summaryOf(job, verdict), verdict.base];
  } catch (error) {
    // Git's own words follow the first line, and stay here.
    const detail = oneLine(messageOf(error).split('\n')[0]!.replace(/:$/, '.'), 500);
    await place
      .end({ state: signal.aborted || isUnreachable(error) ? 'abandoned' : 'refused', detail })
      .catch(() => {});
    await sweep();
    throw error;
  }
  const { landed_in, files = [] } = outcome;
  const end = landed_in
    ? { candidate: landed_in, ...filesOf(job, base) }
    : { files: sendable(files), detail: detailForService(outcome) };
  let released: Reservation[] = [];
  try {
    ({ released } = await place.end({ state: outcome.state as Ending, ...end }));
    if (landed_in) await reportTasks(job, landing, landed_in);
  } catch (error) {
    warn(`The service was not told of this. ${messageOf(error)}`);
  }
  await sweep();
  return { ...outcome, released };
}
