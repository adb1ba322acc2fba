// The words of the notices about changes.
import type { Agent } from '../agents/agents.answers.js';
import { groupBy, unique } from '../common/collections.js';
import { excerpt, few, inlineCode } from '../common/text.js';
import type { FoundConflict } from '../files/conflicts/conflicts.rules.js';
import type { Reservation } from '../files/files.answers.js';
import { inBrief, type Notice, pathList } from '../mail/notices.rules.js';
import { linesInBrief } from '../protocol/line-ranges.js';
import { type Claimed, taskList } from '../tasks/tasks.rules.js';
import type { Side } from './changes.entities.js';
import { type CollisionWarning, CROWD } from './warnings.rules.js';

const [FILES_NAMED, AGENTS_NAMED] = [3, 3];

/** What the other side's agent has said of its work, besides its description. */
export interface Doing {
  task?: Claimed;
  /** Those of its own choosing. */
  reservations: Reservation[];
}

function filesOf(sides: Side[]): string {
  const files = [...groupBy(sides, ({ path }) => path).values()].map(([first]) => first!);
  const named = files.map(({ path, lines }) =>
    `${excerpt(path, 120)} ${linesInBrief(lines, 3)}`.trim(),
  );
  return few(named, FILES_NAMED, '; ');
}

function whoIs({ other, authors, sides }: CollisionWarning): string {
  if (!other)
    return `${Math.max(CROWD, unique(sides.map((side) => side.other)).length)} or more other branches`;
  const { agent_name, branch, checkout } = other;
  const names = authors.slice(0, AGENTS_NAMED).map((agent) => agent.agent_name);
  const where = branch ? `branch ${excerpt(branch, 80)}` : excerpt(checkout, 120);
  return `${names.join(' or ') || (agent_name ?? 'a person')} (${where})`;
}

function whatItDoes(
  { to, other, authors, sides }: CollisionWarning,
  { task, reservations }: Doing,
): string {
  if (other!.unattended === 'branch')
    return `${other!.agent_name === to ? 'You have' : 'It has'} set that branch aside, unmerged.`;
  const [author] = authors;
  if (!author) return other!.agent_name ? 'Its session is over, and its work is not merged.' : '';
  if (task) return `It is doing:\n\n${taskList([{ ...task, id: task.task_id }])}`;
  const isAbout = ({ path }: Reservation): boolean =>
    sides.some((side) => side.path.startsWith(path.replace(/[*?[{].*/, '')));
  const reason = reservations.find((each) => each.reason && isAbout(each))?.reason;
  const words =
    author.task_description || reason || reservations.find((each) => each.reason)?.reason;
  return words ? `It is doing: ${inlineCode(excerpt(words, 200))}` : '';
}

const shellWord = (word: string): string =>
  /^[\w.:/@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** It names commits, as a branch's name is a peer's choice and may move. */
function commandToSee({ own, other, sides }: CollisionWarning): string {
  const { base, head, pushed, clone, uncommitted } = other!;
  const paths = sides
    .map(({ path }) => path)
    .filter((path) => !uncommitted.includes(path) && path.length <= 120);
  const isHere = clone !== null && clone === own.clone;
  if (!head || paths.length === 0 || !(isHere || pushed)) return '';
  const diff = [
    'git diff',
    base.slice(0, 12),
    head.slice(0, 12),
    '--',
    ...paths.slice(0, FILES_NAMED).map((path) => shellWord(`:/${path}`)),
  ];
  return `To see its change: ${inlineCode(`${isHere ? '' : `git fetch origin ${head}; `}${diff.join(' ')}`)}`;
}

function subjectOfWarning(warning: CollisionWarning): string {
  const { own, sides } = warning;
  const [{ kind, other }, target] = [sides[0]!, excerpt(own.target, 80)];
  const aside = own.unattended === 'branch' ? ` on branch ${excerpt(own.branch, 80)}` : '';
  if (kind === 'stale') return `${target} has changed lines that you are changing${aside}`;
  if (kind === 'conflict')
    return `Your changes${aside} will conflict with those of ${whoIs(warning)}`;
  return `Also changed by ${other ? whoIs(warning) : target}, in lines that cannot be compared with yours${aside}`;
}

export function warningNotice(warning: CollisionWarning, doing: Doing): Notice {
  const { to, own, other, sides } = warning;
  const facts = other ? [whatItDoes(warning, doing), commandToSee(warning)] : [];
  return {
    to,
    importance: 'normal',
    subject: `${subjectOfWarning(warning)}: ${filesOf(sides)}`,
    body_md: facts.filter(Boolean).join('\n\n'),
    advice: [sides[0]!.kind],
    premises: [{ kind: 'collision', name: own.key }],
  };
}

/** For the agent that changed reserved files, and for each holder. */
export function overwriteNotices(by: Agent, conflicts: FoundConflict[]): Notice[] {
  const byHolder = groupBy(conflicts, ({ reservation }) => reservation.agent_name);
  const where = by.branch ? ` on branch ${excerpt(by.branch, 80)}` : '';
  return [...byHolder].flatMap(([holder, own]): Notice[] => {
    const paths = own.map(({ path }) => path);
    const alike = {
      importance: 'normal',
      body_md: paths.length > 1 ? pathList(paths) : '',
    } as const;
    return [
      {
        ...alike,
        to: by.agent_name,
        subject: `You changed what ${holder} has reserved: ${inBrief(paths)}`,
        advice: ['overwrote'],
      },
      {
        ...alike,
        to: holder,
        subject: `${by.agent_name}${where} changed what you have reserved: ${inBrief(paths)}`,
        advice: ['overwritten'],
      },
    ];
  });
}
