// What a checkout adds to a finish. It never commits or pushes.
import type { Caller, InputOf } from '../../api/contract.js';
import { definedOf } from '../../common/collections.js';
import { shownPath } from '../../common/plain-text.js';
import { isSameName, quote } from '../../common/text.js';
import type { Warning } from '../../core/shapes.js';
import { isSameBranch } from '../../protocol/place.js';
import type { Branch } from '../changes/refs.js';
import { branchOf } from '../checkout/checkout.js';
import { worksIn } from '../checkout/place.js';
import { liveSessionsIn } from '../session/sessions.js';
import { EXIT, Failure } from '../system/failure.js';
import type { Clone } from './clone.js';

type Finish = InputOf<'finish_task'>;

const FILES_NAMED = 5;
/** Git notes whole seconds. */
const SLACK_MS = 1000;

const refusal = (detail: string, hint: string): Failure =>
  new Failure(EXIT.refused, `${detail} The task was not finished.`, hint);

const filesInBrief = (paths: string[]): string =>
  paths
    .slice(0, FILES_NAMED)
    .map((path) => shownPath(path, 100))
    .join(', ') + (paths.length > FILES_NAMED ? ` and ${paths.length - FILES_NAMED} more` : '');

/** The given branch and commit as git knows them. */
function resolved(clone: Clone, given: Finish): { branch?: Branch; commit?: string } {
  const { refs } = clone;
  const [name, id] = [given.branch, given.commit].map((text) => text && String(text).trim());
  const branch = name ? (refs.at(`refs/heads/${name}`) ?? refs.named(name)) : undefined;
  const commit = id ? clone.commitAt(id) : branch?.tip;
  if (name && !branch)
    throw refusal(
      `git knows no branch ${quote(name)} here.`,
      'Leave it out for the branch of this checkout.',
    );
  if (id && !commit)
    throw refusal(
      `git knows no commit ${quote(id)} here.`,
      'Leave it out for the last commit of the branch.',
    );
  return { branch, commit };
}

async function isAlone(call: Caller, { checkout }: Clone, name: string): Promise<boolean> {
  const { agents } = await call('list_agents', { live: true });
  const names = [
    ...agents.filter((agent) => worksIn(agent, checkout)).map(({ agent_name }) => agent_name),
    ...liveSessionsIn(checkout.root).flatMap((session) => session.name ?? []),
  ];
  return names.every((each) => isSameName(each, name));
}

async function notPushed(clone: Clone, commit: string, branch = ''): Promise<Warning[]> {
  const { remote, repository } = clone;
  if (!remote || repository.git('for-each-ref', '--count=1', '--contains', commit, 'refs/remotes'))
    return [];
  // A clone of a single branch keeps no note of the others that it pushes.
  const notesAll = repository.git('config', '--get-all', `remote.${remote}.fetch`)?.includes('*');
  if (!notesAll && [...((await clone.remoteTips())?.values() ?? [])].includes(commit)) return [];
  const detail = `Commit ${commit.slice(0, 12)} is not on ${remote}, so no other clone can get it${branch && ` until you push ${shownPath(branch, 100)}`}.`;
  return [{ code: 'not_pushed', detail }];
}

/** Gives the finish with the branch and commit of its work, or refuses work that nobody could get. */
export async function withWork(
  here: Clone,
  call: Caller,
  input: Finish,
): Promise<{ input: Finish; warnings: Warning[] }> {
  const given = resolved(here, input);
  const asGiven = {
    ...input,
    ...definedOf({ branch: given.branch?.ownName, commit: given.commit }),
  };
  const [task] = (await call('list_tasks', { ids: [input.task_id] })).tasks;
  const isOwn =
    task?.state === 'claimed' && isSameName(task.agent_name!, input.agent_name) && !task.reviews;
  const head = given.commit ?? here.commitAt('HEAD');
  if (!isOwn || !head) return { input: asGiven, warnings: [] };

  const clone = given.branch ? here.on(given.branch.name) : here;
  const isOnThisBranch = !given.commit || here.history.mergeBase(head, 'HEAD') === head;
  const branch = given.branch?.ownName ?? (isOnThisBranch ? branchOf(here.checkout) : '');
  const target = here.targetOf(branch, head);
  const uncommitted = input.commit ? [] : (clone?.uncommitted() ?? []);
  const isDone = (input.state?.trim().toLowerCase() ?? 'done') === 'done';
  const isOnTarget = !target || isSameBranch(branch, target.name);
  if (
    isDone &&
    uncommitted.length > 0 &&
    !isOnTarget &&
    (await isAlone(call, clone!, input.agent_name))
  )
    throw refusal(
      `Work is not committed, so the next task could not build on it: ${filesInBrief(uncommitted)}.`,
      'Commit it. If it is no part of the task, give HEAD as the commit.',
    );

  const madeAt =
    1000 * Number(here.repository.git('show', '-s', '--no-show-signature', '--format=%ct', head));
  // In a shared checkout the files may be another's, which is likely only if something was committed since the claim.
  const isLeftHere =
    uncommitted.length > 0 && (!isDone || madeAt + SLACK_MS < Date.parse(task.updated_at));
  const hasNothing =
    !given.commit && !isLeftHere && target && here.history.mergeBase(head, target.tip) === head;
  if (!isDone && hasNothing) return { input, warnings: [] };
  const detail = `Commit ${head.slice(0, 12)} lacks the changes to ${filesInBrief(uncommitted)}, so only this checkout has those.`;
  return {
    input: {
      ...input,
      ...definedOf({
        branch: branch || undefined,
        commit: head,
        uncommitted: isLeftHere || undefined,
      }),
    },
    warnings: [
      ...(uncommitted.length > 0 ? [{ code: 'not_committed', detail }] : []),
      ...(await notPushed(here, head, branch)),
    ],
  };
}
