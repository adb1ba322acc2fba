import {
  agentName,
  AgentWriteInput,
  oneAgent,
  PageSize,
  ProjectInput,
  Wait,
  WriteInput,
} from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import {
  choice,
  cursor,
  flag,
  id,
  identifier,
  integer,
  line,
  lineOrBlank,
  listOf,
  markdown,
  pathText,
  time,
} from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { InThread, Subject } from '../mail/mail.inputs.js';
import { LIMITS } from '../protocol/limits.js';
import { DENIALS, TURN_SCOPES, type TurnScope } from './files.answers.js';

const DEFAULT_TTL_SECONDS = 3600;

const paths = listOf(pathText, LIMITS.pathsPerCall);

const Paths = (): PropertyDecorator =>
  Needed(
    paths,
    "Up to 1,000 files, folders or globs, relative to the project's root: src/a.ts, src/auth/, src/**/*.ts. resource:<name> is something that is no file.",
  );
export const Files = (): PropertyDecorator =>
  Optional(
    listOf(pathText, LIMITS.pathsPerCall, 0),
    'Those of the paths that are files, though they have no extension.',
  );
const HeldPaths = (): PropertyDecorator =>
  Optional(paths, 'Reservations of yours, by the paths that you reserved; leave out for all.');
const Exclusive = (): PropertyDecorator =>
  Optional(
    flag,
    'false is a shared reservation, for work that git can merge. It conflicts only with exclusive ones.',
  );
export const Branch = (): PropertyDecorator =>
  Optional(identifier, 'The branch that has the work.');
export const Commit = (): PropertyDecorator =>
  Optional(identifier, 'The commit that has the work.');
const Overlapping = (): PropertyDecorator =>
  Optional(pathText, 'Only reservations that overlap this path or glob.');
const Ttl = (): PropertyDecorator =>
  Optional(
    integer(1, LIMITS.ttlSeconds),
    'Seconds from now until the reservations end, 1 to 604800; an hour if left out.',
  );

export class ReserveInput extends AgentWriteInput {
  @Paths()
  paths!: string[];

  @Files()
  files?: string[];

  @Exclusive()
  exclusive: Default<boolean> = true;

  @Optional(lineOrBlank, 'What you are doing; others in these files see it.')
  reason?: string;

  @Ttl()
  ttl_seconds: Default<number> = DEFAULT_TTL_SECONDS;

  @Wait('the paths are free')
  wait?: number;

  @Optional(
    flag,
    'If they are held, stay in line for ttl_seconds with no call open. Mail tells you when they are yours.',
  )
  queue?: boolean;

  @Optional(
    choice(TURN_SCOPES),
    "For hooks: an edit reserves it until the agent's turn ends. With checkout it stops edits and commits only there.",
  )
  turn_scope?: TurnScope;
}

export class ReservationsInput extends ProjectInput {
  @Optional(agentName, "Only this agent's reservations.")
  agent_name?: string;

  @Overlapping()
  path?: string;

  @Optional(time, 'The reservations as of this RFC 3339 time.')
  at?: string;

  @Optional(cursor, 'Only reservations with a higher id: the next page.')
  after_id?: number;

  @PageSize(LIMITS.reservationsPerPage)
  limit: Default<number> = 200;
}

class OwnPathsInput extends AgentWriteInput {
  @HeldPaths()
  paths?: string[];
}

export class ReleaseInput extends OwnPathsInput {
  @Optional(flag, 'For hooks: only those that have a turn_scope.')
  turn_only?: boolean;
}

export class RenewInput extends OwnPathsInput {
  @Ttl()
  ttl_seconds: Default<number> = DEFAULT_TTL_SECONDS;
}

const MsAgo = (): PropertyDecorator =>
  Optional(
    integer(0, LIMITS.msAgo),
    'Go by the reservations of this many milliseconds ago, up to a day, to judge a past edit.',
  );

export class CheckInput extends WriteInput {
  @Optional(agentName, 'Your agent name: your own reservations are no conflict.')
  agent_name?: string;

  @Paths()
  paths!: string[];

  @Files()
  files?: string[];

  @Exclusive()
  exclusive: Default<boolean> = true;

  @Optional(flag, 'The paths are plain files, not patterns.')
  literal: Default<boolean> = false;

  @MsAgo()
  ms_ago?: number;
}

export class HandoffInput extends RenewInput {
  @Needed(oneAgent, 'The one agent that takes over; it must be active or idle.')
  to!: string;

  @Subject()
  subject!: string;

  @Optional(markdown, 'What the receiver needs to know, in Markdown.')
  body_md?: string;

  @InThread()
  thread_id?: string;

  @Branch()
  branch?: string;

  @Commit()
  commit?: string;
}

export class ForceReleaseInput extends AgentWriteInput {
  @Needed(listOf(id, LIMITS.idsPerCall), 'Ids from a conflict or from the list of reservations.')
  reservation_ids!: number[];

  @Needed(line, 'Why; the holder is told.')
  reason!: string;

  @Optional(agentName, 'Whom you expect to hold them. If another does, nothing is released.')
  holder?: string;
}

class HeldFilesInput extends AgentWriteInput {
  @Needed(paths, 'Files that the agent has changed, or tried to.')
  paths!: string[];

  @Needed(listOf(id, LIMITS.idsPerCall), "Others' reservations that cover them.")
  reservation_ids!: number[];
}

export class OverwriteInput extends HeldFilesInput {
  @MsAgo()
  ms_ago?: number;
}

export class DenialInput extends HeldFilesInput {
  @Optional(choice(DENIALS), 'What was denied.')
  kind: Default<(typeof DENIALS)[number]> = 'edit';
}

export class RefusalsInput extends ProjectInput {
  @Optional(agentName, 'Only what this agent was refused.')
  agent_name?: string;
}

export class HistoryInput extends ProjectInput {
  @Overlapping()
  path?: string;

  @Optional(time, 'Only stretches that had not ended by this RFC 3339 time.')
  since?: string;

  @Optional(time, 'Only stretches that had begun by this RFC 3339 time.')
  until?: string;

  @Optional(integer(1, 5000), 'Most stretches to return, newest first, 1 to 5000.')
  limit: Default<number> = 200;
}
