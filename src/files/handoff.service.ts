import { Injectable } from '@nestjs/common';
import { agentsProjection } from '../agents/agents.projection.js';
import { actAs, requireAgent } from '../agents/roster.js';
import { Operation, type ProjectCall } from '../core/operation.js';
import { fieldProblem, invalidField } from '../core/problem.js';
import { post, spellThread } from '../mail/post.js';
import type { Transaction } from '../store/transaction.js';
import { Writer } from '../store/writer.js';
import { describeClashes } from './conflicts.js';
import { HandoffAnswer, type Reservation } from './files.answers.js';
import { HandoffInput } from './files.inputs.js';
import {
  clashesAfterHandoff,
  handoffBody,
  keptOverlap,
  notHolder,
  transfer,
} from './handoff.rules.js';
import { holdsNear, lapsedHolds, liveHolds, logExpiry, selectOwnHolds } from './holds.js';
import { PathReader } from './path-reader.js';
import { storedPattern } from './patterns/pattern.js';
import { holdsIn } from './reserving.rules.js';

async function requireReceiver(tx: Transaction, to: string, giver: string): Promise<string> {
  const { name, state } = await requireAgent(tx, to, 'to');
  if (name === giver)
    throw invalidField(
      'to',
      'to is yourself.',
      'Name the agent that takes over; to keep the holds longer, renew them.',
    );
  if (state === 'started') return name;
  const why = state === 'ended' ? 'has ended its session' : 'has not started';
  throw fieldProblem(
    'unknown_agent',
    'to',
    `${name} ${why}, so it cannot take over.`,
    'Hand off once it is running, or release the holds and send it mail.',
  );
}

/** The giver keeps nothing to clash with, so its paths, however many, need not be compared. */
async function holdsAffectedByGivingAll(
  tx: Transaction,
  receiver: string,
): Promise<{ live: Reservation[]; lapsed: Reservation[] }> {
  const [live, lapsed] = await Promise.all([
    liveHolds(tx, { agentName: receiver }),
    lapsedHolds(tx),
  ]);
  return { live, lapsed };
}

@Injectable()
export class HandoffService {
  constructor(
    private readonly writer: Writer,
    private readonly paths: PathReader,
  ) {}

  @Operation({
    name: 'handoff_files',
    route: 'POST /api/files/handoff',
    description:
      'Give your holds to another agent and mail it the context, in one step, so that nobody gets between. Commit first, and give branch and commit.',
    access: 'write',
    actor: 'agent_name',
    tool: true,
    input: HandoffInput,
    answer: HandoffAnswer,
  })
  async handOff(input: HandoffInput, call: ProjectCall): Promise<HandoffAnswer> {
    const patterns = input.paths && (await this.paths.read(input.paths, call));
    return this.writer.write(call, async (tx) => {
      const giver = await actAs(tx, input.agent_name);
      const receiver = await requireReceiver(tx, input.to, giver);
      const thread_id = await spellThread(tx, input.thread_id);
      const { holds: given, not_held } = await selectOwnHolds(tx, giver, patterns);
      if (given.length === 0 || not_held.length > 0) throw notHolder(not_held);

      const { live, lapsed } = patterns
        ? await holdsNear(
            tx,
            given.map(({ path }) => storedPattern(path)),
          )
        : await holdsAffectedByGivingAll(tx, receiver);
      const clashes = clashesAfterHandoff(given, receiver, live);
      if (clashes.length > 0)
        throw keptOverlap(
          await describeClashes(tx.reading(agentsProjection), tx.projectId, clashes),
        );

      logExpiry(tx, lapsed);
      const { merged, moved } = transfer(given, receiver, live, input.ttl_seconds, tx.now);
      tx.record([...merged, ...moved]);
      const letter = { subject: input.subject, body_md: handoffBody(input, given), thread_id };
      const message = post(tx, {
        ...letter,
        sender_name: giver,
        to: [receiver],
        importance: 'normal',
        ack_required: true,
      });
      return { reservations: holdsIn(moved), message };
    });
  }
}
