import { join } from 'node:path';
import type { Caller } from '../../api/contract.js';
import type { SharedFlags } from '../commands/context.js';
import { PROBE, variable } from '../environment.js';
import { EXIT, messageOf, wrongUsage } from '../failure.js';
import type { Actor } from '../identity/actor.js';
import { actorsIn, namedAgent, surroundingActors, withoutEnded } from '../identity/surroundings.js';
import { conflictLines } from '../output/conflicts.js';
import { warn } from '../output/text.js';
import { findEndpoint } from '../service/endpoint.js';
import { findCheckout } from '../workspace/checkout.js';
import { reportDenial } from '../workspace/denials.js';
import { linksIn } from '../workspace/file-names.js';
import { gitOfHook } from '../workspace/git.js';
import { distinct, othersReservations } from '../workspace/others-reservations.js';
import { findProject, type Project } from '../workspace/project.js';
import { isReplaying, newChanges } from './new-changes.js';
import { adviceOnCommit, STOPPED } from './wording.js';

const CONFLICTS_SHOWN = 20;

/** Whoever commits in a checkout where one agent works alone is committing that agent's work. */
async function committersNames(
  call: Caller,
  project: Project,
  actors: Actor[],
  named: string | undefined,
): Promise<string[]> {
  if (actors.length > 1) actors = await withoutEnded(call, actors);
  else if (actors.length === 0 && named === undefined) {
    const here = await withoutEnded(call, actorsIn(project));
    if (here.length === 1) actors = here;
  }
  const names = await Promise.all(actors.map((actor) => actor.ownNames(call)));
  return [...names, named ?? []].flat();
}

/** Why the commit must not be made. */
async function objections(flags: SharedFlags): Promise<string[]> {
  const [checkout, project] = [findCheckout('.'), await findProject('.', flags.project)];
  if (!checkout || !project) throw wrongUsage('This folder is not in a git checkout.');
  if (variable(PROBE)) return [`${STOPPED}: this is a trial.`];
  const paths = newChanges(gitOfHook, checkout);
  if (!paths) throw wrongUsage('git could not list the staged files.');
  const actors = surroundingActors(project);
  const named = flags.as ?? namedAgent(actors);
  const toucher = {
    endpoint: findEndpoint(flags.url),
    project,
    links: linksIn(project.root!),
    ownNames: (call: Caller) => committersNames(call, project, actors, named),
  };
  const touches = paths.map((path) => ({ path: join(checkout.root, path) }));
  const clashes = await othersReservations(toucher, touches);
  if (clashes.length === 0) return [];
  // A person's commit in an agent's checkout does not block that agent.
  if (actors.length === 1 || named)
    await reportDenial(toucher.endpoint, 'commit', distinct(clashes));
  return [
    `${STOPPED}: another agent holds files in it.`,
    ...conflictLines(distinct(clashes), CONFLICTS_SHOWN),
    adviceOnCommit(isReplaying(checkout)),
    'If you are the holder, or commit on its behalf, set AGENT_MAIL_AGENT to its name.',
  ];
}

/** Stops a commit of files that another agent holds. Any fault of its own lets the commit through. */
export async function guard(flags: SharedFlags): Promise<void> {
  const lines = await objections(flags).catch((error: unknown) => {
    warn(`${messageOf(error)} The commit was not checked against reservations.`);
    return [];
  });
  if (lines.length === 0) return;
  warn(lines.join('\n'));
  process.exitCode = EXIT.refused;
}
