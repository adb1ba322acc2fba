import { useRef, useState } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import { answerTo, asFailure, type CallFailure } from '../data/api.js';
import { announceChange } from '../data/changes.js';
import { stored } from '../data/stored.js';
import { route } from '../route.js';

/** Not randomUUID, which a page served over plain HTTP lacks. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** Trying again after a lost answer repeats the key, so the write happens once. */
function writerIn(project_path: string): Caller {
  return async (name, input) => {
    const unsettled = stored<{ input: string; key: string }>(`unsettled ${name} ${project_path}`);
    const text = JSON.stringify(input);
    if (unsettled.value?.input !== text) unsettled.value = { input: text, key: newKey() };
    const idempotency_key = unsettled.value.key;
    const answer = await answerTo(name, { project_path, idempotency_key, ...input });
    unsettled.value = undefined;
    return answer;
  };
}

export interface Action {
  run: (work: (write: Caller, project: string) => Promise<unknown>) => void;
  isBusy: boolean;
  failure?: CallFailure;
}

/** Something that the person does in the open project, one at a time. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  // State lags a render behind, and a double click is quicker than that.
  const isRunning = useRef(false);
  const run: Action['run'] = (work) => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    const project = route.peek().project!;
    void work(writerIn(project), project)
      .then(() => announceChange(), asFailure)
      .then((failure) => {
        isRunning.current = false;
        setState({ isBusy: false, failure: failure ?? undefined });
      });
  };
  return { ...state, run };
}
