import type { Signal } from '@preact/signals';
import type { Caller } from '../../api/contract.js';
import { answerTo } from '../data/api.js';
import { asFailure, CallFailure } from '../data/failure.js';
import { stored } from '../data/stored.js';

/** After these, a write may or may not have happened. */
const IN_DOUBT: CallFailure['code'][] = ['unreachable', 'unavailable', 'internal_error'];

/** Not randomUUID, which a page served over plain HTTP lacks. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

const doneBefore = (detail: string): CallFailure =>
  new CallFailure(
    'done_before',
    detail,
    'Nothing was done now. Repeat it if you want this as well.',
  );

const doubtOf = (
  project: string,
  what: string,
): Signal<{ key: string; actor: unknown } | undefined> => stored(`in doubt ${what} ${project}`);

export const isInDoubt = (project: string, what: string): boolean =>
  doubtOf(project, what).value !== undefined;

/**
 * Writes one thing, such as the reply in a thread, once. While a try is in doubt its key is kept,
 * also through edits, and so the service can say whether that try went through.
 */
export function writerOf(project_path: string, what: string): Caller {
  const doubt = doubtOf(project_path, what);
  return async (name, input) => {
    const { sender_name, agent_name: actor = sender_name } = input as Record<string, unknown>;
    const earlier = doubt.peek();
    doubt.value = undefined;
    // The service keeps keys by name.
    if (earlier && earlier.actor !== actor)
      throw doneBefore('Your earlier try, under another name, may have gone through.');
    const { key } = (doubt.value = earlier ?? { key: newKey(), actor });
    try {
      const answer = await answerTo(name, { project_path, idempotency_key: key, ...input });
      doubt.value = undefined;
      return answer;
    } catch (error) {
      const { code, message, hint } = asFailure(error);
      if (IN_DOUBT.includes(code))
        throw new CallFailure(
          code,
          message,
          `${hint} This may have gone through; trying again does it only once.`,
        );
      if (!earlier || code === 'idempotency_mismatch') doubt.value = undefined;
      if (code !== 'idempotency_mismatch') throw error;
      throw doneBefore('Your earlier try did go through, as it was before you edited it.');
    }
  };
}
