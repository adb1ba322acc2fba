import { agentsProjection } from '../agents/agents.projection.js';
import { findLastWork, type LastWork } from '../changes/changes.queries.js';
import { mailProjection } from '../mail/mail.projection.js';
import { findOwedAcks, type OwedAck, owedAckNotices } from '../mail/owed-acks.js';
import { recordNotice } from '../mail/sending.js';
import { together } from '../store/together.js';
import type { Transaction } from '../store/transaction.js';
import { claimsAmong, leaveTasks } from '../tasks/finishing/left-tasks.rules.js';
import { tasksProjection } from '../tasks/tasks.projection.js';
import { findLeftTasks, type LeftTask } from '../tasks/tasks.queries.js';
import { codeLocationOf } from '../tasks/tasks.rules.js';
import { type EndCause, sessionEnd } from './sessions.rules.js';

/** What others are waiting for from agents whose sessions are about to end. */
export class LooseEnds {
  private constructor(
    private readonly tx: Transaction,
    private readonly tasks: LeftTask[],
    private readonly acks: OwedAck[],
    private readonly work: LastWork[],
  ) {}

  static async of(tx: Transaction, names: string[]): Promise<LooseEnds> {
    const db = tx.reading(agentsProjection, mailProjection, tasksProjection);
    const found = await together([
      findLeftTasks(db, tx.projectId, names),
      findOwedAcks(db, tx.projectId, names),
      findLastWork(db, tx.projectId, names),
    ]);
    return new LooseEnds(tx, ...found);
  }

  /** Ends the session and its claims, and tells those who waited. Gives the tasks that are open again. */
  end(name: string, cause: EndCause, retirer?: string): LeftTask[] {
    const left = this.tasks.filter(({ left_by }) => left_by === name);
    const work = codeLocationOf(this.work.find(({ agent_name }) => agent_name === name) ?? {});
    const { events, notices } = leaveTasks(name, left, 'ended', work);
    this.tx.record([...events, sessionEnd(name, cause)]);
    // Retiring waives the acks, and whoever retires a name needs no notice of that.
    const owed = retirer ? [] : this.acks.filter(({ agent_name }) => agent_name === name);
    for (const notice of [...notices, ...owedAckNotices(owed)])
      if (notice.to !== retirer) recordNotice(this.tx, notice);
    return claimsAmong(left);
  }
}
