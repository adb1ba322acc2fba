import { resolve } from 'node:path';
import type { Conflict, TurnScope } from '../../files/files.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { TURN_REASONS } from '../../wording/hook-texts.js';
import { readSettings } from '../checkout/settings.js';
import { deniedAmong, sendableFiles, tidied } from '../guard/clashes.js';
import type { Clash } from '../guard/denial.rules.js';
import { hasStarted } from '../session/session.state.js';
import { neighboursOf } from '../session/sessions.js';
import { isRefusal, wasRefused } from '../system/failure.js';
import type { ProjectHook } from './hook.js';

/** The service renews them while the agent works. */
const TTL_SECONDS = 600;

/** Undefined if an edit reserves nothing. */
function scopeOf({ actor: { session }, project }: ProjectHook): TurnScope | undefined {
  const { reserve_on_edit } = readSettings(project);
  if (reserve_on_edit !== 'shared') return reserve_on_edit === 'always' ? 'project' : undefined;
  const neighbours = hasStarted(session) ? neighboursOf(session) : [];
  return neighbours.some(({ name }) => name !== session.name) ? 'checkout' : undefined;
}

/** A reservation is a pattern. Brackets can be escaped; for `*` and braces, `?` is the nearest. */
const escaped = (path: string): string =>
  path.replace(/\[([^/\]]*)\]/g, '\\[$1\\]').replace(/\*|\{(?=.*,.*\})/g, '?');

/** Reserves files that are about to be edited. Gives what denies that, if another agent was quicker. */
export async function reserveForTurn(hook: ProjectHook, files: string[]): Promise<Clash[]> {
  const { actor, call, project } = hook;
  const agent_name = actor.knownName;
  const turn_scope = agent_name && files.length > 0 && scopeOf(hook);
  if (!turn_scope) return [];
  const all = sendableFiles(files)
    .filter((path) => Buffer.byteLength(escaped(path)) <= LIMITS.pathBytes)
    .slice(0, LIMITS.pathsPerCall);
  const ownNames = [...actor.knownNames, agent_name];
  const deniedBy = (conflicts: Conflict[]): Promise<Clash[]> =>
    deniedAmong(
      call,
      conflicts.map((each) => ({
        ...each,
        effect: { path: resolve(project.root!, each.path), kind: 'write' as const },
        project,
        ownNames,
        reserves: true,
      })),
    );
  try {
    const { conflicts } = await call('check_files', { paths: all, literal: true });
    // What it holds already must stay as it is. A shared reservation allows the edit, and keeps out no neighbour.
    const inTheWay = conflicts.filter(
      ({ reservation }) => reservation.exclusive || turn_scope === 'project',
    );
    const covered = new Set(inTheWay.map(({ path }) => tidied(path)));
    const paths = all.filter((path) => !covered.has(tidied(path))).map(escaped);
    const denied = await deniedBy(conflicts);
    if (denied.length > 0 || paths.length === 0) return denied;
    actor.append({ type: 'turn-reserved' });
    const terms = { turn_scope, reason: TURN_REASONS[turn_scope], ttl_seconds: TTL_SECONDS };
    await call('reserve_files', { agent_name, paths, files: paths, ...terms });
    return [];
  } catch (error) {
    if (isRefusal(error, 'reservation_conflict'))
      return deniedBy(error.problem.conflicts as Conflict[]);
    // The session may not have started, or the token may be read-only. The edit has been checked.
    if (wasRefused(error)) return [];
    throw error;
  }
}

/** What the agent reserved itself has no `turn_scope`, and stays. */
export async function releaseTurn({ actor, call }: ProjectHook): Promise<void> {
  if (actor.isSubagent || !actor.session.hasTurnReservations) return;
  for (const agent_name of actor.knownNames)
    await call('release_files', { agent_name, turn_only: true });
  actor.append({ type: 'turn-released' });
}
