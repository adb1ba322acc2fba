import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { announceChange } from '../data/changes.js';
import { asFailure, type CallFailure } from '../data/failure.js';
import { alarm, endAlarm } from '../parts/notice.js';
import { route } from '../place/route.js';

export interface Action {
  run: (work: (project: string) => Promise<unknown>) => void;
  isBusy: boolean;
  failure?: CallFailure;
}

/** Something that the person does in the open project, one at a time. */
export function useAction(label: string, about = label): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  // State lags a render behind, and a double click is quicker than that.
  const live = useRef({ isRunning: false, isShown: true }).current;
  useLayoutEffect(() => () => void (live.isShown = false), []);
  const run: Action['run'] = (work) => {
    if (live.isRunning) return;
    live.isRunning = true;
    setState({ isBusy: true });
    void work(route.peek().project!)
      .then(() => announceChange(), asFailure)
      .then((failure) => {
        live.isRunning = false;
        setState({ isBusy: false, failure: failure ?? undefined });
        if (!failure) endAlarm(about);
        else if (!live.isShown)
          alarm(about, `${label} failed. ${failure.message} ${failure.hint ?? ''}`);
      });
  };
  return { ...state, run };
}
