import { Injectable } from '@nestjs/common';
import { actAs } from '../../agents/roster.js';
import { Operation } from '../../core/operation.js';
import { withWarnings } from '../../core/shapes.js';
import { liveReservations } from '../../files/reservations/reservations.js';
import { analysisBytes, prepareLetter, type Letter } from '../../mail/letter.js';
import { threadNamed } from '../../mail/mail.lookups.js';
import { recordMessage, recordNotice } from '../../mail/sending.js';
import { Outdated } from '../../store/assumptions.js';
import type { ProjectCall } from '../../store/call.js';
import { Database } from '../../store/database.js';
import { together } from '../../store/together.js';
import type { Transaction } from '../../store/transaction.js';
import { Writer } from '../../store/writer.js';
import { saveOffers } from '../offering/offers.queries.js';
import { FinishAnswer, type Task } from '../tasks.answers.js';
import { FinishTaskInput } from '../tasks.inputs.js';
import { tasksProjection } from '../tasks.projection.js';
import {
  findLaterTasks,
  findTasks,
  hasOtherUnfinished,
  listClaimedPaths,
  taskNumbered,
  unknownTask,
} from '../tasks.queries.js';
import { shown } from '../tasks.rules.js';
import { audienceOf, EVERY_AGENT } from '../who-gets-a-task.rules.js';
import {
  endClaim,
  finishing,
  isChange,
  reportBody,
  reportImportance,
  reportRecipients,
  reportSubject,
  strandedNotices,
  unsent,
} from './finishing.rules.js';

async function finish(
  tx: Transaction,
  input: FinishTaskInput,
  letter: Letter,
): Promise<FinishAnswer> {
  const { task_id, state } = input;
  const by = await actAs(tx, input.agent_name);
  const task = shown((await tx.find(taskNumbered(task_id)))!);
  if (reportSubject(task, state) !== letter.subject) throw new Outdated();
  if (!isChange(task, by, input))
    return withWarnings({ task, released: [] }, unsent(task, letter.body_md));

  const db = tx.reading(tasksProjection);
  const claimer = task.state === 'claimed' ? task.agent_name : null;
  const [held, claims, later, hasMore, threadId] = await together([
    claimer ? liveReservations(tx, { agentName: claimer, taskId: task_id }) : [],
    claimer ? listClaimedPaths(db, tx.projectId, claimer) : [],
    state === 'failed' || state === 'cancelled' ? findLaterTasks(db, tx.projectId, task_id) : [],
    state === 'done' && hasOtherUnfinished(db, tx.projectId, task),
    tx.find(threadNamed(task.thread_id)),
  ]);
  const { events, released } = endClaim(
    held,
    claims.filter(({ id }) => id !== task_id),
    by,
    letter.subject,
  );
  tx.record([...events, finishing(task, by, state)]);

  const to = reportRecipients(task, by, letter.body_md);
  const importance = reportImportance(state, to[0] === by, !hasMore);
  if (to.length > 0)
    recordMessage(tx, {
      ...letter,
      sender_name: by,
      to,
      importance,
      thread_id: threadId ?? task.thread_id,
    });
  const finished: Task = {
    ...task,
    state,
    agent_name: state === 'open' ? null : task.agent_name,
    updated_at: tx.now,
  };
  for (const notice of strandedNotices(finished, later)) recordNotice(tx, notice);
  if (state === 'open' && by === claimer && audienceOf(task) !== EVERY_AGENT)
    tx.effect(
      ...saveOffers(tx.projectId, [
        { task_id, agent_name: by, kind: 'given_back', offered_at: tx.now },
      ]),
    );
  return { task: finished, released };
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
      'Finish your task, or give it back: this releases its files and mails its creator. Its creator may cancel or reopen it.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: FinishTaskInput,
    answer: FinishAnswer,
  })
  async finishTask(input: FinishTaskInput, call: ProjectCall): Promise<FinishAnswer> {
    const projectId = call.project.id;
    // Only a redaction changes a task's subject, so it is read before the project is locked.
    const [task] = await findTasks(this.database, projectId, [input.task_id]);
    if (!task) throw unknownTask('task_id', input.task_id);
    const letter = prepareLetter(projectId, reportSubject(task, input.state), reportBody(input));
    return this.writer.write(call, (tx) => finish(tx, input, letter), {
      needs: [taskNumbered(task.id)],
      bytes: analysisBytes(letter),
    });
  }
}
