import type { Agent } from '../agents/agents.answers.js';
import { groupBy } from '../common/collections.js';
import { excerpt } from '../common/text.js';
import type { FoundConflict } from '../files/conflicts/conflicts.rules.js';
import { inBrief, pathList, type Notice } from '../mail/notices.rules.js';
import { linesInBrief } from '../protocol/line-ranges.js';
import type { Side, Standing, Told } from './changes.entities.js';
import { keyOf } from './standings.rules.js';

const [FILES_NAMED, AGENTS_NAMED] = [3, 3];

/** Where sessions share a checkout, a change may be any of theirs. */
const worksOn =
  ({ agent_name, key }: Standing) =>
  (agent: Agent): boolean =>
    agent.agent_name === agent_name || (keyOf(agent) === key && Boolean(agent.activity));

function filesOf(sides: Side[]): string {
  const named = sides
    .slice(0, FILES_NAMED)
    .map(({ path, lines }) => `${excerpt(path, 120)} ${linesInBrief(lines, 3)}`.trim());
  const rest = sides.length - named.length;
  return named.join('; ') + (rest > 0 ? ` and ${rest} more` : '');
}

function warningOf(
  own: Standing,
  other: Standing | undefined,
  sides: Side[],
  running: Agent[],
): Pick<Notice, 'subject' | 'body_md'> {
  const target = excerpt(own.target, 80);
  if (!other) {
    return {
      subject: `${target} has changed lines that you are changing: ${filesOf(sides)}`,
      body_md: `Fetch, and merge or rebase onto ${target} before you change more there.`,
    };
  }
  const { agent_name, branch, checkout } = other;
  const authors = running.filter(worksOn(other)).map((agent) => agent.agent_name);
  const who = `${authors.slice(0, AGENTS_NAMED).join(' or ') || (agent_name ?? 'a person')} (${branch ? `branch ${excerpt(branch, 80)}` : excerpt(checkout, 120)})`;
  if (sides[0]!.kind === 'unknown') {
    return {
      subject: `Also changed by ${who}, in lines that cannot be compared: ${filesOf(sides)}`,
      body_md: 'After a git fetch they usually can be.',
    };
  }
  const advice =
    authors.length > 0
      ? 'Mail it to agree who changes these lines, or who merges first; importance high wakes it.'
      : 'Its session is over, but its work is not merged: build on that branch, or expect to resolve this.';
  return {
    subject: `Your changes will conflict with those of ${who}: ${filesOf(sides)}`,
    body_md: `Nothing is blocked. ${advice}`,
  };
}

const whereOf = ({ other, path }: Omit<Side, 'lines'>): string => `${other} ${path}`;
const toldKey = (told: Told): string => `${told.to} ${told.kind} ${whereOf(told)}`;

/**
 * Tells the agents of each checkout once of each collision, and again if it comes back after it had
 * cleared. Only the checkout that has just reported hears that it could not compare.
 */
export function warn(
  standings: Standing[],
  reporterKey: string,
  running: Agent[],
): { standings: Standing[]; notices: Notice[] } {
  const notices: Notice[] = [];
  const byKey = new Map(standings.map((standing) => [standing.key, standing]));
  const warned = standings.map((own): Standing => {
    const standing = new Set(own.collisions.map(whereOf));
    const told = own.told.filter((each) => standing.has(whereOf(each)));
    const known = new Set(told.map(toldKey));
    for (const { agent_name: to } of own.collisions.length > 0
      ? running.filter(worksOn(own))
      : []) {
      const isKnown = (side: Side, kind = side.kind): boolean =>
        known.has(toldKey({ ...side, kind, to }));
      const news = own.collisions.filter(
        (side) =>
          !isKnown(side) &&
          (side.kind !== 'unknown' || (own.key === reporterKey && !isKnown(side, 'conflict'))),
      );
      told.push(...news.map(({ lines, ...side }) => ({ ...side, to })));
      for (const sides of groupBy(news, ({ kind, other }) => `${kind} ${other}`).values()) {
        const other = byKey.get(sides[0]!.other ?? '');
        notices.push({ to, importance: 'normal', ...warningOf(own, other, sides, running) });
      }
    }
    return { ...own, told };
  });
  return { standings: warned, notices };
}

/** For the agent that changed reserved files, and for each holder. */
export function overwriteNotices(by: Agent, conflicts: FoundConflict[]): Notice[] {
  const byHolder = groupBy(conflicts, ({ reservation }) => reservation.agent_name);
  const where = by.branch ? ` on branch ${excerpt(by.branch, 80)}` : '';
  return [...byHolder].flatMap(([holder, own]): Notice[] => {
    const paths = own.map(({ path }) => path);
    const list = paths.length > 1 ? `\n\n${pathList(paths)}` : '';
    return [
      {
        to: by.agent_name,
        importance: 'normal',
        subject: `You changed what ${holder} has reserved: ${inBrief(paths)}`,
        body_md: `${holder} is told too. Take back only your own change, or agree on it by mail.${list}`,
      },
      {
        to: holder,
        importance: 'normal',
        subject: `${by.agent_name}${where} changed what you have reserved: ${inBrief(paths)}`,
        body_md: `If you share its checkout, read the file again before you edit it.${list}`,
      },
    ];
  });
}
