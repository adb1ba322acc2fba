import { stateOfLapse, tellOfLapse, tellOfRecovery } from '../../src/cli/hooks/lapses.rules.js';
import { answerOnce, takeBriefing } from '../../src/cli/session/telling.rules.js';
import { after, started } from './states.js';

const taken = (moment) => ({ type: 'briefing-taken', moment });
const GIVEN = [taken('prompt'), 1000, { type: 'briefing-given' }];

test.each([
  ['an agent that has had none', [], {}, true],
  ['while another hook does', [taken('prompt')], { isDue: true }, false],
  ['after that hook was killed', [taken('prompt')], { now: 10_000 }, true],
  ['an agent that has had one', GIVEN, {}, false],
  ['it again at a start', GIVEN, { isDue: true }, true],
  ['at a start that ran beside that', GIVEN, { isDue: true, begunAt: 900 }, false],
  [
    'at a start that its client sent with the prompt',
    GIVEN,
    { isDue: true, startsBesidePrompt: true },
    false,
  ],
  [
    'at a later start of that client',
    GIVEN,
    { isDue: true, startsBesidePrompt: true, now: 20_000 },
    true,
  ],
  ['at a start after the clock was set back', GIVEN, { isDue: true, now: -60_000 }, true],
  ['after a compaction', [GIVEN, { type: 'briefing-lost' }], {}, true],
  ['after an end', [GIVEN, { type: 'ended', cause: 'exit' }], {}, true],
])('whether a hook briefs %s', (_, events, { now = 2000, ...hook }, briefs) => {
  const briefer = { moment: 'start', begunAt: now - 100, isDue: false, ...hook };
  expect(takeBriefing(after(events), now, briefer).events).toEqual(briefs ? [taken('start')] : []);
});

test.each([
  ['the same install, again', 'edit', 'user', 0, true],
  ['another install', 'edit', 'checkout', 0, false],
  ['another install, for another event', 'stop', 'checkout', 0, true],
  ['another install, long after', 'edit', 'checkout', 30_000, true],
])(
  'whether an event that one install has answered is answered by %s',
  (_, hookEvent, install, now, answers) => {
    const state = after(answerOnce(after([]), 0, { hookEvent: 'edit', install: 'user' }).events);
    expect(answerOnce(state, now, { hookEvent, install }).answers).toBe(answers);
  },
);

test('the person and the agent each hear once of a lapse and of its end, at the first hook that reaches them', () => {
  let state = after([started('me')]);
  const hear = (rule, reachesAgent) => {
    const occasion = { moment: 'afterTool', reachesAgent };
    const { events, reply } = rule(state, state, occasion, { kind: 'fault', why: 'Broken.' });
    state = after(events, state);
    return [reply.notice && 'person', reply.context && 'agent'].filter(Boolean).join();
  };
  const inTurn = (rule) => [false, true, true].map((reachesAgent) => hear(rule, reachesAgent));
  expect(inTurn(tellOfLapse)).toEqual(['person', 'agent', '']);
  const seenAt = (moment) => stateOfLapse(state, state, { moment });
  expect(['beforeTool', 'afterTool', 'end'].map(seenAt)).toEqual([undefined, 'over', undefined]);
  expect(inTurn(tellOfRecovery)).toEqual(['person', 'agent', '']);
  expect(seenAt('afterTool')).toBeUndefined();
});
