import type { InputOf } from '../../api/contract.js';
import { withWarnings } from '../../core/shapes.js';
import type { ClaimAnswer, FinishAnswer } from '../../tasks/tasks.answers.js';
import { Clone } from '../changes/clone.js';
import type { Context } from '../service-client/call.js';
import type { KnownOperation } from '../service-client/known-operations.js';
import { callOperation, patientCalls } from '../service-client/patient-call.js';
import type { Input } from '../service-client/routes.js';
import type { Actor } from '../session/actor.js';
import { withWhereabouts } from './claiming.js';
import { noteIfLanded, withWork } from './finishing.js';

/** Calls an operation for a command or a stdio tool. A claim and a finish also get what the checkout knows. */
export async function callFromCheckout<Answer extends object>(
  context: Context,
  operation: KnownOperation,
  given: Input,
  { signal, actor }: { signal?: AbortSignal; actor?: Actor } = {},
): Promise<Answer> {
  const send = (input: Input): Promise<Answer> => callOperation(context, operation, input, signal);
  const { project } = context;
  // A session may have moved to another worktree since its MCP server started.
  const moved = actor?.session.project;
  const here = project && moved?.name === project.name ? moved : project;
  const clone = (): Clone | undefined => here && Clone.of(here);

  if (operation.name === 'claim_task') {
    const answer = (await send(given)) as ClaimAnswer;
    const found = answer.task && clone();
    return (found ? await withWhereabouts(found, answer) : answer) as Answer;
  }
  const found = operation.name === 'finish_task' && given.task_id !== undefined && clone();
  if (!found) return send(given);
  const { input, warnings } = await withWork(
    found,
    patientCalls(context),
    given as InputOf<'finish_task'>,
  );
  const answer = await send(input);
  await noteIfLanded(found, patientCalls(context), (answer as FinishAnswer).task);
  return withWarnings(answer, warnings);
}
