import { join } from 'node:path';
import type { Caller } from '../../api/contract.js';
import { STOPPED, stoppedCommit } from '../../wording/denials.js';
import { findCheckout } from '../checkout/checkout.js';
import { linksIn } from '../checkout/file-names.js';
import { gitOfHook } from '../checkout/git.js';
import { isReplaying, newChanges } from '../checkout/new-changes.js';
import { findProject, type Project } from '../checkout/project.js';
import { findEndpoint } from '../service-client/endpoint.js';
import type { Actor } from '../session/actor.js';
import { actorsIn, namedAgent, surroundingActors, withoutEnded } from '../session/callers.js';
import { PROBE, variable, type SharedFlags } from '../system/environment.js';
import { EXIT, messageOf, wrongUsage } from '../system/failure.js';
import { warn } from '../system/terminal.js';
import { findDenials, reportDenial } from './clashes.js';

/** Whoever commits in a checkout where one agent works alone is committing that agent's work. */
async function committersNames(
  call: Caller,
  project: Project,
  actors: Actor[],
  named: string | undefined,
): Promise<string[]> {
  if (actors.length > 1) actors = await withoutEnded(call, actors);
  else if (actors.length === 0 && named === undefined) {
    const here = await withoutEnded(call, actorsIn(project.root!));
    if (here.length === 1) actors = here;
  }
  const names = await Promise.all(actors.map((actor) => actor.ownNames(call)));
  return [...names, named ?? []].flat();
}

/** Why the commit must not be made. */
async function objection(flags: SharedFlags): Promise<string | undefined> {
  const [checkout, project] = [findCheckout('.'), findProject('.', flags.project)];
  if (!checkout || !project) throw wrongUsage('This folder is not in a git checkout.');
  if (variable(PROBE)) return `${STOPPED}: this is a trial.`;
  const paths = newChanges(gitOfHook, checkout);
  if (!paths) throw wrongUsage('git could not list the staged files.');
  const actors = surroundingActors(project);
  const named = flags.as ?? namedAgent(actors);
  const changer = {
    endpoint: findEndpoint(flags.url),
    project,
    links: linksIn(project.root!),
    ownNames: (call: Caller) => committersNames(call, project, actors, named),
  };
  const denied = await findDenials(
    changer,
    paths.map((path) => ({ path: join(checkout.root, path), kind: 'commit' })),
  );
  if (denied.length === 0) return undefined;
  // A person's commit in an agent's checkout does not block that agent.
  if (actors.length === 1 || named) await reportDenial(changer.endpoint, 'commit', denied);
  return stoppedCommit(denied, isReplaying(checkout));
}

/** Stops a commit of files that another agent holds. Any fault of its own lets the commit through. */
export async function guard(flags: SharedFlags): Promise<void> {
  const text = await objection(flags).catch((error: unknown) => {
    warn(`${messageOf(error)} The commit was not checked against reservations.`);
  });
  if (!text) return;
  warn(text);
  process.exitCode = EXIT.refused;
}
