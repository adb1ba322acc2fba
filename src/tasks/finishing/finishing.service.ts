import { Injectable } from '@nestjs/common';
import type { AgentRecord } from '../../agents/agents.entities.js';
import { agentNamed, ROSTER } from '../../agents/agents.lookups.js';
import { actAs, requireAgent } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import { withWarnings } from '../../core/shapes.js';
import type { Reservation } from '../../files/files.answers.js';
import { liveReservations } from '../../files/reservations/reservations.js';
import { reservationsProjection } from '../../files/reservations/reservations.projection.js';
import { analysisBytes, type Letter, prepareLetter } from '../../mail/letter.js';
import { threadNamed } from '../../mail/mail.lookups.js';
import { recordMessage, recordNotice } from '../../mail/sending.js';
import { Outdated } from '../../store/assumptions.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import { findWork } from '../outcomes/outcomes.queries.js';
import { readReport, reportBody, reportSubject } from '../outcomes/report.rules.js';
import { FinishAnswer, type Task } from '../tasks.answers.js';
import type { CodeLocation } from '../tasks.events.js';
import { FinishTaskInput } from '../tasks.inputs.js';
import { tasksProjection } from '../tasks.projection.js';
import {
  findTasks,
  hasOtherUnfinished,
  listClaimedPaths,
  listReviews,
  type Reopenable,
  taskNumbered,
  unknownTask,
} from '../tasks.queries.js';
import { codeLocationOf, isLost, shown, type StoredTask, type TaskTitle } from '../tasks.rules.js';
import { findLaterTasks } from '../waiting/chains.queries.js';
import { withWaits } from '../waiting/waits-for.js';
import {
  endClaim,
  finishing,
  isChange,
  reportImportance,
  reportRecipients,
  strandedNotices,
  unsent,
} from './finishing.rules.js';
import {
  afterVerdict,
  type Judged,
  outdatedWarning,
  reopenReviews,
  requireVerdict,
  sameCommitWarning,
  unreviewableNotices,
} from './review.rules.js';

/** What a finish reads. It takes one round trip. */
interface Facts {
  held: Reservation[];
  claims: Awaited<ReturnType<typeof listClaimedPaths>>;
  later: TaskTitle[];
  hasMore: boolean;
  /** Its own, or those of the work that its verdict is about. */
  reviews: Reopenable[];
  /** The code that a verdict is about, or else that of the task's last finish. */
  known: CodeLocation;
  thread_id: string;
}

async function readFacts(
  tx: Transaction,
  task: StoredTask,
  { state, verdict }: FinishTaskInput,
): Promise<Facts> {
  const [db, { projectId }, { id }] = [tx.reading(tasksProjection), tx, task];
  const claimer = task.state === 'claimed' ? task.agent_name : null;
  const [held, claims, later, hasMore, reviews, known, thread] = await together([
    claimer ? liveReservations(tx, { agentName: claimer, taskId: id }) : [],
    claimer ? listClaimedPaths(db, projectId, claimer) : [],
    isLost({ state }) ? findLaterTasks(db, projectId, id, state) : [],
    state === 'done' && hasOtherUnfinished(db, projectId, task),
    isLost({ state }) ? [] : listReviews(db, projectId, verdict ? task.reviews! : id),
    verdict ? findWork(db, projectId, task.reviews!, task.state_seq) : findWork(db, projectId, id),
    tx.find(threadNamed(task.thread_id)),
  ]);
  const others = claims.filter((claim) => claim.id !== id);
  return {
    held,
    claims: others,
    later,
    hasMore,
    reviews,
    known,
    thread_id: thread ?? task.thread_id,
  };
}

async function judge(tx: Transaction, review: StoredTask, reviews: Reopenable[]): Promise<Judged> {
  const work = (await tx.find(taskNumbered(review.reviews!)))!;
  const author = work.agent_name && (await tx.find(agentNamed(work.agent_name)));
  return { review, work, reviews, isAuthorRunning: !!author && author.state === 'started' };
}

/** A task that is not finished as done or failed keeps the code that it had, unless other code is named. */
function workOf(
  input: FinishTaskInput,
  { host, checkout }: AgentRecord,
  known: CodeLocation,
): CodeLocation {
  const given = codeLocationOf({ ...input, host, checkout });
  const isNew = Object.keys(given).length > 0 || input.state === 'done' || input.state === 'failed';
  return isNew && !input.verdict ? given : known;
}

async function shownNow(tx: Transaction, id: number): Promise<Task> {
  const [stored, roster] = await together([tx.find(taskNumbered(id)), tx.find(ROSTER)]);
  const db = tx.reading(tasksProjection, reservationsProjection);
  return (await withWaits(db, tx.projectId, [stored!], { roster }))[0]!;
}

async function finish(
  tx: Transaction,
  input: FinishTaskInput,
  letter: Letter,
): Promise<FinishAnswer> {
  const { task_id, state, verdict } = input;
  const agent = await requireAgent(tx, input.agent_name);
  const by = await actAs(tx, agent.name);
  const task = (await tx.find(taskNumbered(task_id)))!;
  if (reportSubject(task, verdict ?? state) !== letter.subject) throw new Outdated();
  if (!isChange(task, by, input))
    return withWarnings(
      { task: await shownNow(tx, task_id), released: [] },
      unsent(task, letter.body_md),
    );
  requireVerdict(task, input);

  const facts = await readFacts(tx, task, input);
  const judged = verdict && (await judge(tx, task, facts.reviews));
  const { events, released } = endClaim(facts.held, facts.claims, by, letter.subject);
  const work = workOf(input, agent, facts.known);
  tx.record([...events, finishing(task, by, input, work)]);

  const to = reportRecipients(task, by, input, judged?.work.agent_name);
  const importance = reportImportance(input, to[0] === by, !facts.hasMore);
  const { thread_id } = facts;
  const report =
    to.length > 0
      ? recordMessage(tx, { ...letter, sender_name: by, to, importance, thread_id })
      : undefined;
  const reopened = judged
    ? afterVerdict(judged, verdict, by)
    : reopenReviews(state === 'open' ? facts.reviews : [], by);
  tx.record(reopened);

  const read = report && readReport(report);
  const code = (work.branch ?? work.commit) ? work : read;
  const finished: StoredTask = {
    ...task,
    state,
    updated_at: tx.now,
    outcome: verdict ?? null,
    landed_at: null,
    branch: code?.branch ?? null,
    commit: code?.commit ?? null,
    result: read?.body_md ?? null,
    message_id: report?.id ?? null,
  };
  for (const notice of strandedNotices(finished, facts.later)) recordNotice(tx, notice);
  const due = state === 'done' && !judged ? facts.reviews : [];
  for (const notice of due.length > 0 ? unreviewableNotices(task, due, await tx.find(ROSTER)) : [])
    recordNotice(tx, notice);
  const isOpen = state === 'open' || reopened.length > 0;
  const answer = { task: isOpen ? await shownNow(tx, task_id) : shown(finished), released };
  return withWarnings(
    answer,
    judged ? outdatedWarning(judged) : sameCommitWarning(task, due, input),
  );
}

@Injectable()
export class FinishingService {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
  ) {}

  @Operation({
    name: 'finish_task',
    route: 'POST /api/tasks/finish',
    description:
      'Finish your task, or give it back: this releases its files and mails its creator. A review needs a verdict. Its creator may cancel or reopen it.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: FinishTaskInput,
    answer: FinishAnswer,
  })
  async finishTask(input: FinishTaskInput, call: ProjectCall): Promise<FinishAnswer> {
    const projectId = call.project.id;
    // A task's subject seldom changes, so it is read before the project is locked.
    const [task] = await findTasks(this.database, projectId, [input.task_id]);
    if (!task) throw unknownTask('task_id', input.task_id);
    const subject = reportSubject(task, input.verdict ?? input.state);
    const letter = prepareLetter(projectId, subject, reportBody(input));
    const reviewed = [
      task.reviews ? taskNumbered(task.reviews) : [],
      task.author ? agentNamed(task.author) : [],
    ];
    return this.writer.write(call, (tx) => finish(tx, input, letter), {
      needs: [taskNumbered(task.id), ROSTER, ...reviewed.flat()],
      bytes: analysisBytes(letter),
    });
  }
}
