// What a checkout adds to a finish. It never commits or pushes.
import type { Agent } from '../../agents/agents.answers.js';
import type { Caller, InputOf } from '../../api/contract.js';
import { definedOf } from '../../common/collections.js';
import { shownPath } from '../../common/plain-text.js';
import { few, isSameName, quote } from '../../common/text.js';
import type { Warning } from '../../core/shapes.js';
import { isOnTarget } from '../../protocol/place.js';
import type { Task } from '../../tasks/tasks.answers.js';
import type { Clone } from '../changes/clone.js';
import { hasWorkOf } from '../changes/comparison.js';
import { tasksWithWorkIn } from '../changes/landed-tasks.js';
import type { Branch } from '../changes/refs.js';
import { branchOf } from '../checkout/checkout.js';
import { worksIn, worksOnThisMachine } from '../checkout/place.js';
import { liveSessionsIn } from '../session/sessions.js';
import { EXIT, Failure } from '../system/failure.js';

type Finish = InputOf<'finish_task'>;

const FILES_NAMED = 5;

const refusal = (detail: string, hint: string): Failure =>
  new Failure(EXIT.refused, `${detail} The task was not finished.`, hint);

const filesInBrief = (paths: string[]): string =>
  few(
    paths.map((path) => shownPath(path, 100)),
    FILES_NAMED,
  );

/** The given branch and commit as git knows them. */
function resolved(clone: Clone, given: Finish): { branch?: Branch; commit?: string } {
  const { refs } = clone;
  const [name, id] = [given.branch, given.commit].map((text) => text && String(text).trim());
  const branch = name ? refs.typed(name) : undefined;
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

function isAlone(agents: Agent[], { checkout }: Clone, name: string): boolean {
  const names = [
    ...agents.filter((agent) => worksIn(agent, checkout)).map(({ agent_name }) => agent_name),
    ...liveSessionsIn(checkout.root).flatMap((session) => session.name ?? []),
  ];
  return names.every((each) => isSameName(each, name));
}

const isInTarget = (clone: Clone, branch: string, head: string): boolean => {
  const target = clone.targetOf(branch, head);
  return target !== undefined && clone.history.contains(target.tip, head);
};

/** This checkout, unless nothing has been done in it and the agent has started in another on this machine. */
function cloneWithWork(here: Clone, agent: Agent | undefined, claimedAt: string): Clone {
  const isElsewhere =
    agent?.checkout && worksOnThisMachine(agent) && !worksIn(agent, here.checkout);
  const head = isElsewhere && here.commitAt('HEAD');
  const isIdle =
    head &&
    isInTarget(here, branchOf(here.checkout), head) &&
    here.committedSince(claimedAt).length === 0;
  return (isIdle && here.uncommitted().length === 0 && here.at(agent.checkout!)) || here;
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

interface Finishing {
  input: Finish;
  warnings: Warning[];
}

/** For the claimer's own finish. */
async function withOwnWork(
  here: Clone,
  input: Finish,
  claimedAt: string,
  agents: Agent[],
): Promise<Finishing> {
  const given = resolved(here, input);
  const head = given.commit ?? here.commitAt('HEAD');
  if (!head) return { input, warnings: [] };
  const clone = given.branch ? here.on(given.branch.name) : here;
  const isOnThisBranch = !given.commit || here.history.contains('HEAD', head);
  const branch = given.branch?.ownName ?? (isOnThisBranch ? branchOf(here.checkout) : '');
  const target = here.targetOf(branch, head);
  const [uncommitted, [made]] =
    clone && !input.commit ? [clone.uncommitted(), clone.committedSince(claimedAt)] : [[], []];
  const isDone = (input.state?.trim().toLowerCase() ?? 'done') === 'done';
  const hasNothing = !given.commit && isInTarget(here, branch, head);

  const isOnBranch = target && !isOnTarget(branch, target.name);
  if (isDone && uncommitted.length > 0 && isOnBranch && isAlone(agents, clone!, input.agent_name))
    throw refusal(
      `Work is not committed, so the next task could not build on it: ${filesInBrief(uncommitted)}.`,
      'Commit it. If it is no part of the task, give HEAD as the commit.',
    );
  if (isDone && hasNothing && made && !hasWorkOf(here.history, target!.tip, made))
    throw refusal(
      `This checkout has left commit ${made.slice(0, 12)}, which was made since the claim, and has no work of its own now.`,
      "Give that work's branch. If it is no part of the task, give HEAD as the commit.",
    );

  // Uncommitted files count as this task's work, unless the task is done and has a commit since the claim. Then
  // they are probably another agent's.
  const isLeftHere = uncommitted.length > 0 && !(isDone && made);
  if (!isDone && hasNothing && !isLeftHere) return { input, warnings: [] };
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
      ...(target &&
      hasWorkOf(here.history, target.tip, head) &&
      here.refs.named(target.name)?.isRemote
        ? []
        : await notPushed(here, head, branch)),
    ],
  };
}

/** Gives the finish with the branch and commit of its work, or refuses work that nobody could get. */
export async function withWork(here: Clone, call: Caller, input: Finish): Promise<Finishing> {
  const { branch, commit } = resolved(here, input);
  const [
    {
      tasks: [task],
    },
    { agents },
  ] = await Promise.all([
    call('list_tasks', { ids: [input.task_id] }),
    call('list_agents', { live: true }),
  ]);
  const isOwn = (name: string | null): boolean =>
    name !== null && isSameName(name, input.agent_name);
  if (task?.state !== 'claimed' || !isOwn(task.agent_name) || task.reviews)
    return { input: { ...input, ...definedOf({ branch: branch?.ownName, commit }) }, warnings: [] };
  const agent = agents.find(({ agent_name }) => isOwn(agent_name));
  return withOwnWork(
    commit ? here : cloneWithWork(here, agent, task.updated_at),
    input,
    task.updated_at,
    agents,
  );
}

/** For work that was landed before its task was finished. The finish stands whatever comes of this. */
export async function noteIfLanded(
  clone: Clone,
  call: Caller,
  { id, state, branch, commit, reviews, agent_name }: Task,
): Promise<void> {
  const target = state === 'done' && commit && !reviews && clone.targetOf(branch ?? '', commit);
  const tasks = target ? tasksWithWorkIn(clone, target.tip, [{ task_id: id, branch, commit }]) : [];
  if (target && tasks.length > 0)
    await call('report_landed', {
      agent_name: agent_name ?? undefined,
      tasks,
      landed_in: target.tip,
    }).catch(() => {});
}
