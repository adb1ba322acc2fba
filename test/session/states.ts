import { evolve, NEW_SESSION } from '../../src/cli/session/session.state.js';

export const MINUTE = 60_000;
export const PROJECT = { name: 'shop', root: '/work/shop' };
export const PROCESS = { pid: 1, startedAt: '1', space: 'here' };

/** The state after some events. A number among them sets the clock. */
export function after(events, state = NEW_SESSION, now = 0) {
  for (const event of events.flat(Infinity)) {
    if (typeof event === 'number') now = event;
    else state = evolve(state, event, now);
  }
  return state;
}

export const hooked = (moment, more) => ({ type: 'hooked', moment, ...more });

export const started = (name, more) => ({
  type: 'started',
  identity: {
    id: `of-${name}`,
    program: 'codex',
    project: PROJECT,
    process: PROCESS,
    startedAt: 0,
    name,
    names: [name],
    ...more,
  },
});
