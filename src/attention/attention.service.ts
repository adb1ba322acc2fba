import { Injectable } from '@nestjs/common';
import { listActivities } from '../agents/activity.queries.js';
import { LISTED_STATUSES } from '../agents/agents.answers.js';
import { listAgents } from '../agents/agents.queries.js';
import { listReportHeaders } from '../changes/changes.queries.js';
import { collisionsOf } from '../changes/listing.rules.js';
import { listSides } from '../changes/sides.queries.js';
import { addSeconds, secondsOfSpan } from '../common/time.js';
import { Operation } from '../core/operation.js';
import { Refusals } from '../files/refusals/refusals.js';
import { readRefusals } from '../files/refusals/standing-refusals.js';
import { readBlockedWaiters } from '../files/waiting/blockers.js';
import { listEnded, listLine } from '../landings/landings.queries.js';
import { pageOfNames, recipientCount } from '../mail/body-budget.js';
import { withReceipts } from '../mail/messages.queries.js';
import { conflictsIn } from '../protocol/conflicts.js';
import { LIMITS } from '../protocol/limits.js';
import type { ProjectCall } from '../store/call.js';
import { Database } from '../store/database.js';
import { readDueTime } from '../store/project-head.js';
import { together } from '../store/together.js';
import { listFinishedWork } from '../tasks/outcomes/outcomes.queries.js';
import { listClaimed } from '../tasks/tasks.queries.js';
import { listUnanswered } from '../threads/unanswered.queries.js';
import { blocks, dialogs, owedMail, stalls } from './agents.rules.js';
import { AttentionAnswer } from './attention.answers.js';
import { AttentionInput } from './attention.inputs.js';
import { listLostTasks, listSettledTasks, listUnblockedTasks } from './attention.queries.js';
import { arranged } from './items.rules.js';
import { listHappenings } from './meanwhile.queries.js';
import {
  conflictsAhead,
  failedLandings,
  lostTasks,
  tasksWithoutTaker,
  turnedBack,
  unlandedWork,
} from './work.rules.js';

@Injectable()
export class AttentionService {
  constructor(
    private readonly database: Database,
    private readonly refusals: Refusals,
  ) {}

  @Operation({
    name: 'get_attention',
    route: 'GET /api/attention',
    description: 'List what needs a person now, the most pressing first.',
    access: 'read',
    input: AttentionInput,
    answer: AttentionAnswer,
  })
  async getAttention(
    { since, limit }: AttentionInput,
    { project: { id } }: ProjectCall,
  ): Promise<AttentionAnswer> {
    const db = this.database;
    const [
      { now },
      agents,
      activities,
      claimed,
      waiters,
      refusals,
      line,
      recent,
      lost,
      ready,
      landable,
      reports,
      sides,
      mail,
    ] = await together([
      readDueTime(db, id),
      listAgents(db, id, { statuses: LISTED_STATUSES }),
      listActivities(db, id),
      listClaimed(db, id),
      readBlockedWaiters(db, id),
      this.refusals.flush(id).then(() => readRefusals(db, id)),
      listLine(db, id),
      listEnded(db, id, LIMITS.pageSize),
      listLostTasks(db, id),
      listUnblockedTasks(db, id),
      listFinishedWork(db, id),
      listReportHeaders(db, id),
      listSides(db.large.lists, id),
      listUnanswered(db.large.lists, id, { limit, withoutNews: true }),
    ]);
    const failed = turnedBack(line, recent, now);
    const span = since === undefined ? undefined : secondsOfSpan(since);
    const [messages, settled, meanwhile] = await together([
      withReceipts(db, id, pageOfNames(mail.rows, limit, recipientCount).page),
      failed.length > 0
        ? listSettledTasks(
            db,
            id,
            failed.flatMap(({ task_ids }) => task_ids),
          )
        : [],
      since === undefined
        ? undefined
        : listHappenings(db.apart, id, span === undefined ? since : addSeconds(now, -span)),
    ]);
    const workers = {
      agents,
      activities,
      claimed,
      waiters,
      refusals: refusals.filter(({ is_blocked }) => is_blocked),
      line,
      now,
    };
    const standing = reports.filter(({ is_fresh, ended_by }) => is_fresh && !ended_by);
    const findings = [
      ...[dialogs, stalls, blocks].flatMap((find) => find(workers)),
      ...owedMail(messages, agents),
      ...lostTasks(lost),
      ...tasksWithoutTaker(ready, agents, now),
      ...failedLandings(failed, agents, reports, settled),
      ...unlandedWork(landable, [...line, ...failed], agents, now),
      ...conflictsAhead(
        conflictsIn(collisionsOf(standing, { reports: standing, sides })),
        standing,
      ),
    ];
    return { ...arranged(findings, agents, limit, mail.total - messages.length), meanwhile };
  }
}
