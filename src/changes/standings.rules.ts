import { createHash } from 'node:crypto';
import type { Agent } from '../agents/agents.answers.js';
import { isSameName } from '../common/text.js';
import type { Instant } from '../common/time.js';
import { LIMITS } from '../protocol/limits.js';
import { fieldProblem } from '../protocol/problem.js';
import type { Finding } from './changes.answers.js';
import type { Side, Standing } from './changes.entities.js';
import type { ReportInput } from './changes.inputs.js';

type Place = Pick<Agent, 'host' | 'checkout'>;

const digest = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 24);

export const keyOf = ({ host, checkout }: Place): string => digest(host, checkout);

const isBy = (name: string | undefined, { agent_name }: Standing): boolean =>
  name !== undefined && agent_name !== null && isSameName(agent_name, name);

/** A token that is bound to one agent may replace or drop only that agent's report. Where it says that it works proves nothing. */
export function requireOwnReport(boundTo: string | undefined, report: Standing | undefined): void {
  if (boundTo === undefined || !report || isBy(boundTo, report)) return;
  throw fieldProblem(
    'forbidden',
    'checkout',
    `The report of this checkout is ${report.agent_name ?? 'a person'}'s, and this token may write only as ${boundTo}.`,
    'If that work is abandoned, run `agent-mail changes --drop` there with a token that is bound to no agent.',
  );
}

export const versionOf = (report: ReportInput): string =>
  digest(keyOf(report), report.branch, report.target, report.base, report.files);

/** The reports that are left, with no collision that names another. */
export function without(standings: Standing[], gone: (standing: Standing) => boolean): Standing[] {
  const left = standings.filter((standing) => !gone(standing));
  const unlanded = new Set(left.filter(({ has_landed }) => !has_landed).map(({ key }) => key));
  return left.map((standing) => ({
    ...standing,
    collisions: standing.collisions.filter(
      ({ other }) => !other || (unlanded.has(other) && !standing.has_landed),
    ),
  }));
}

/** Where sessions share a checkout, its changes stay with the agent that first reported them. */
function authorOf(
  report: ReportInput,
  before: Standing | undefined,
  running: Agent[],
): string | null {
  const isStillThere = running.some(
    (agent) => agent.agent_name === before?.agent_name && keyOf(agent) === before.key,
  );
  const stays = isStillThere && before?.version === versionOf(report);
  return (stays ? undefined : report.agent_name) ?? before?.agent_name ?? null;
}

/**
 * The sides of a pair after new findings. A checkout that cannot compare, as it has not fetched,
 * does not undo a conflict that the other has found with the same changes.
 */
function revised(stored: Side[], found: Side[], isUnchanged: boolean): Side[] {
  const known = new Map(stored.map((side) => [side.path, side]));
  return found.map((side) =>
    isUnchanged && side.kind === 'unknown' ? (known.get(side.path) ?? side) : side,
  );
}

/** What others saw stale stands until a checkout has caught up or sees it too. */
function stillStale(before: Standing | undefined, report: ReportInput, own: Side[]): Side[] {
  if (before?.base !== report.base) return [];
  const paths = new Set(report.files.map(({ path, renamed_to = path }) => renamed_to));
  for (const { path } of own) paths.delete(path);
  return before.collisions.filter(({ seen_by, path }) => seen_by && paths.has(path));
}

/** Another checkout's sides, with what this one now sees stale in it. */
function withStale(
  { collisions, has_landed }: Standing,
  found: Finding[],
  seen_by: string,
): Side[] {
  const kept = collisions.filter((side) => side.seen_by !== seen_by);
  const known = new Set(kept.filter(({ kind }) => kind === 'stale').map(({ path }) => path));
  // Work that has landed is not stale, whatever the target does to it later.
  if (has_landed && kept.length === collisions.length) return kept;
  const seen = found
    .filter(({ kind, other }) => kind === 'stale' && !known.has(other!.path))
    .map(({ kind, other }) => ({ kind, path: other!.path, lines: other!.lines, seen_by }));
  return [...kept, ...seen];
}

/**
 * All of a project's reports once this one has come, the newest first. A token that is `boundTo` an
 * agent cannot call another's report landed, and in a full project its own go first.
 */
export function afterReport(
  standings: Standing[],
  report: ReportInput,
  running: Agent[],
  now: Instant,
  boundTo?: string,
): Standing[] {
  const [key, version] = [keyOf(report), versionOf(report)];
  const before = standings.find((standing) => standing.key === key);
  const isUnchanged = before?.version === version;
  const ownSide = ({ kind, path, lines }: Finding, other?: string): Side => ({
    kind,
    path,
    lines,
    other,
  });
  const collisions = report.collisions.filter(({ other }) => !other).map((each) => ownSide(each));
  collisions.push(...stillStale(before, report, collisions));

  const mayEnd = (other: Standing): boolean => boundTo === undefined || isBy(boundTo, other);
  const others = standings
    .filter((standing) => standing !== before)
    .map((other): Standing => {
      const stored = before?.collisions.filter((side) => side.other === other.key) ?? [];
      // What was said of a report that has changed since is no news. Its next comparison will tell.
      if (!report.compared.includes(other.version)) {
        collisions.push(...stored);
        return other;
      }
      const about = report.collisions.filter((each) => each.other?.version === other.version);
      const found = about.filter(({ kind }) => kind !== 'stale');
      const own = found.map((each) => ownSide(each, other.key));
      const mirrored = found.map(({ kind, other: side }) => ownSide({ ...side!, kind }, key));
      collisions.push(...revised(stored, own, isUnchanged));
      const isOurs = (side: Side): boolean => side.other === key;
      return {
        ...other,
        has_landed: other.has_landed || (mayEnd(other) && report.landed.includes(other.version)),
        collisions: [
          ...withStale(other, about, key).filter((side) => !isOurs(side)),
          ...revised(other.collisions.filter(isOurs), mirrored, isUnchanged),
        ],
      };
    });

  const { host, checkout, clone = null, branch, target, base, truncated } = report;
  const own: Standing = {
    ...{ key, version, host, checkout, clone, branch, target, base, truncated, collisions },
    agent_name: authorOf(report, before, running),
    has_landed: isUnchanged && before.has_landed,
    told: before?.told ?? [],
    reported_at: now,
  };
  if (report.files.length === 0) return without(others, () => false);
  const isFull = others.length >= LIMITS.reportsPerProject;
  const oldest = isFull ? (others.findLast(mayEnd) ?? others.at(-1)) : undefined;
  return without([own, ...others], (standing) => standing === oldest);
}
