import type { Agent } from '../agents/agents.answers.js';
import { fieldProblem } from '../core/problem.js';
import { isSameName } from '../core/text.js';
import type { Standing } from './changes.entities.js';
import { isBy, keyOf } from './standings.rules.js';

/** A token that is bound to one agent may drop only that agent's report. */
export function requireOwnReport(boundTo: string | undefined, report: Standing | undefined): void {
  if (boundTo === undefined || !report || isBy(boundTo, report)) return;
  throw fieldProblem(
    'forbidden',
    'checkout',
    `The report of this checkout is ${report.agent_name ?? 'a person'}'s, and this token may write only as ${boundTo}.`,
    'Report a checkout of your own, or use a token that is bound to no agent.',
  );
}

/** It may replace another's too where its agent has taken the checkout over: it works there, and the author has gone. */
export function requireMayReplace(
  boundTo: string | undefined,
  report: Standing | undefined,
  running: Agent[],
): void {
  const agent = running.find(({ agent_name }) => isSameName(agent_name, boundTo ?? ''));
  const author = report && running.find(({ agent_name }) => isBy(agent_name, report));
  const hasGone = !author || (author.checkout !== null && keyOf(author) !== report.key);
  if (!(agent && keyOf(agent) === report?.key && hasGone)) requireOwnReport(boundTo, report);
}
