import { agentName, anyName, PageSize, ProjectInput } from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import { cursor, flag, id } from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { FullBodies, threadName } from '../mail/mail.inputs.js';

export class ThreadsInput extends ProjectInput {
  @Optional(anyName, 'Only threads that this agent takes part in.')
  agent_name?: string;

  @Optional(cursor, 'Only threads whose last_message_id is lower: the next page.')
  before_id?: number;

  @PageSize()
  limit: Default<number> = 20;
}

export class UnansweredInput extends ProjectInput {
  @Optional(agentName, 'Only what this agent owes, and all its unread mail.')
  agent_name?: string;

  @Optional(id, 'Only messages that come after this one in the list: the next page.')
  after_id?: number;

  @PageSize()
  limit: Default<number> = 20;
}

export class ThreadIdInput extends ProjectInput {
  @Needed(threadName, "The thread's id, or the id of any message in it.")
  id!: string;
}

export class ThreadInput extends ThreadIdInput {
  @Optional(cursor, 'Only messages with a higher id: the next page.')
  after_id?: number;

  @PageSize()
  limit: Default<number> = 50;

  @FullBodies()
  full: Default<boolean> = false;

  @Optional(flag, "Add each message's receipts.")
  receipts: Default<boolean> = false;
}
