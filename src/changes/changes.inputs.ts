import { jsonBytes } from '../common/text.js';
import { agentName, PageSize, ProjectInput, WriteInput } from '../core/common.inputs.js';
import type { Default } from '../core/defaults.js';
import {
  choice,
  flag,
  hash,
  label,
  line,
  lineOrBlank,
  listOf,
  pathText,
  type FieldKind,
} from '../core/field-kinds.js';
import { Needed, Optional } from '../core/input.js';
import { shaped } from '../core/shaped.field.js';
import { LIMITS } from '../protocol/limits.js';
import { FileChange, Finding, UNATTENDED, type Unattended } from './changes.answers.js';

const versions = listOf(hash, LIMITS.reportsPerProject, 0);

/** A list that is also limited in bytes, as its entries hold lists. */
function bounded(list: FieldKind): FieldKind {
  const isOversized = (value: unknown): boolean => jsonBytes(value) > LIMITS.reportBytes;
  return {
    ...list,
    fault: (value) =>
      isOversized(value) ? `is over ${LIMITS.reportBytes} bytes long` : list.fault(value),
    oversized: isOversized,
  };
}

export class ChangesInput extends ProjectInput {
  @Optional(agentName, "Your agent name: the collisions are then your checkout's.")
  agent_name?: string;

  @Optional(pathText, 'Only files under this path or glob.')
  path?: string;

  @Optional(label, 'With checkout, in place of agent_name.')
  host?: string;

  @Optional(line, 'The folder whose collisions are wanted.')
  checkout?: string;

  @Optional(hash, 'What that checkout is known by, if it has an id.')
  checkout_id?: string;

  @PageSize()
  limit: Default<number> = 20;
}

export class ReportsInput extends ProjectInput {
  @Optional(listOf(hash, LIMITS.reportsPerCall, 0), 'The reports to give whole; up to 10.')
  versions: Default<string[]> = [];
}

class PlaceInput extends WriteInput {
  @Optional(agentName, 'Your agent name.')
  agent_name?: string;

  @Needed(label, "The machine's name.")
  host!: string;

  @Needed(line, "The checkout's folder on that machine.")
  checkout!: string;

  @Optional(hash, 'What that checkout is known by, if it has an id.')
  checkout_id?: string;
}

export class DropInput extends PlaceInput {
  @Optional(lineOrBlank, 'Only the report of this branch.')
  branch?: string;
}

export class ReportInput extends PlaceInput {
  @Optional(
    hash,
    "The same for all worktrees of one clone. With checkout_id, each of the clone's branches has a report.",
  )
  clone?: string;

  @Needed(lineOrBlank, 'The branch; empty if there is none.')
  branch!: string;

  @Needed(line, 'The branch that the work is to be merged into.')
  target!: string;

  @Needed(hash, 'The commit of the target from which the changes are counted.')
  base!: string;

  @Needed(
    bounded(listOf(shaped(FileChange), LIMITS.reportFiles, 0)),
    'The changed files. With none, the report is cleared.',
  )
  files!: FileChange[];

  @Optional(listOf(hash, LIMITS.reportCommits, 0), "The branch's own commits, the newest first.")
  commits: Default<string[]> = [];

  @Optional(listOf(hash, LIMITS.reportCommits, 0), 'Its earlier tips that it has rewritten since.')
  formerly: Default<string[]> = [];

  @Optional(hash, 'A commit that has these changes, but for those to the uncommitted files.')
  head?: string;

  @Optional(flag, 'That commit can be fetched from origin.')
  pushed: Default<boolean> = false;

  @Optional(
    bounded(listOf(pathText, LIMITS.pathsPerCall, 0)),
    'The files whose changes that commit lacks.',
  )
  uncommitted: Default<string[]> = [];

  @Optional(
    choice(UNATTENDED),
    'Set if no session works there: the branch is checked out nowhere, or in a worktree without one.',
  )
  unattended?: Unattended;

  @Optional(flag, 'More files changed than are listed.')
  truncated: Default<boolean> = false;

  @Optional(versions, 'The other reports that this one was compared with.')
  compared: Default<string[]> = [];

  @Optional(
    bounded(listOf(shaped(Finding), LIMITS.collisionsPerReport, 0)),
    'What that showed, and where the target has changed the same lines.',
  )
  collisions: Default<Finding[]> = [];

  @Optional(versions, 'The other reports whose work the target has taken in.')
  landed: Default<string[]> = [];
}
