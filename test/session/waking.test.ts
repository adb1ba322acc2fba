import { mailKey } from '../../src/cli/session/telling.rules.js';
import {
  activityOf,
  decideWake,
  deliverWake,
  isOwnPrompt,
} from '../../src/cli/session/waking.rules.js';
import { range } from '../support/processes.js';
import { after, hooked, MINUTE, started } from './states.js';

const mail = (id, more) => ({
  id,
  to: ['me'],
  importance: 'high',
  ack_required: false,
  thread_id: `msg-${id}`,
  created_at: '2026-01-01T00:00:00Z',
  ...more,
});
const IDLE = [started('me'), hooked('start')];
const woken = (...threads) => ({ type: 'woken', threads, text: 'Wake up' });
const OWN_PROMPT = hooked('prompt', { isAutomatic: true });
/** A wake, and the turn that it starts. */
const turnBy = (...threads) => [woken(...threads), OWN_PROMPT, hooked('stop')];
const SPENT = range(5).map(() => turnBy('msg-1'));

test.each([
  ['high mail', [], {}, true],
  ['urgent mail', [], { importance: 'urgent' }, true],
  ['mail that needs an ack', [], { importance: 'low', ack_required: true }, true],
  ['its name in capitals', [], { to: ['ME'] }, true],
  ['ordinary mail', [], { importance: 'normal' }, false],
  ['a copy', [], { to: ['other'], importance: 'urgent' }, false],
  [
    'mail that a hook has announced',
    [{ type: 'told', topic: 'new-mail', subjects: [mailKey(mail(1))] }],
    {},
    false,
  ],
  [
    'mail of a new database, whose id was announced',
    [{ type: 'told', topic: 'new-mail', subjects: [mailKey(mail(1))] }],
    { created_at: '2026-02-01T00:00:00Z' },
    true,
  ],
  ['mail during a turn', [59 * MINUTE, hooked('prompt')], {}, false],
  [
    'mail after a turn that was kept going',
    [59 * MINUTE, hooked('stop'), { type: 'kept-going' }],
    {},
    false,
  ],
  ['mail after a turn that went quiet', [54 * MINUTE, hooked('prompt')], {}, true],
  ['mail during a long command', [hooked('beforeTool', { tool: 'shell' })], {}, false],
  [
    'mail while only a subagent works',
    [59 * MINUTE, hooked('afterTool', { subagent: 'a' })],
    {},
    true,
  ],
  ['mail after the end', [{ type: 'ended', cause: 'exit' }], {}, false],
  ['mail just after a wake', [60 * MINUTE - 1000, woken('other')], {}, false],
  ['mail after a wake that began no turn', [59 * MINUTE, woken('other')], {}, true],
  ['mail after a wake that failed', [woken('other'), { type: 'wake-failed' }], {}, false],
  [
    'the same, once the session has stirred',
    [woken('other'), { type: 'wake-failed' }, hooked('stop')],
    {},
    true,
  ],
  ["a thread's fifth wake", SPENT.slice(1), {}, true],
  ["a thread's sixth", SPENT, {}, false],
  ["the sixth, after a subagent's prompt", [SPENT, hooked('prompt', { subagent: 'a' })], {}, false],
  ["the sixth, after the person's prompt", [SPENT, hooked('prompt'), hooked('stop')], {}, true],
  ['another thread then', SPENT, { thread_id: 'other' }, true],
])('whether a session wakes for %s', (_, events, more, wakes) => {
  const { text } = decideWake(after([IDLE, events]), 60 * MINUTE, [mail(1, more)]);
  expect(text).toEqual(wakes ? expect.stringContaining('message #1 for you') : undefined);
});

/** Offers each burst to an idle session at its time. Gives the last state, and which bursts woke it. */
function offer(bursts) {
  let state = after(IDLE);
  const woke = bursts.map(([now, messages]) => {
    const { events, text } = decideWake(state, now, messages);
    state = after([now, events, text ? [OWN_PROMPT, hooked('stop')] : []], state);
    return Boolean(text);
  });
  return { state, woke };
}

test('all mail wakes an agent at most 30 times in any hour, and its person is told', () => {
  const { state, woke } = offer(range(120).map((minute) => [minute * MINUTE, [mail(minute)]]));
  expect(range(120).filter((minute) => woke[minute])).toEqual([
    ...range(30),
    ...range(30).map((at) => at + 60),
  ]);
  expect(state.remarks).toEqual([
    expect.stringContaining('30 times in an hour'),
    expect.stringContaining('did not wake me'),
  ]);
});

test('a burst counts once against each of its threads', () => {
  let id = 0;
  const inThreads = (threads) => [0, threads.map((thread_id) => mail(++id, { thread_id }))];
  const bursts = range(5).map((at) => ['a', 'a', at < 4 ? 'b' : 'c']);
  const { woke } = offer([...bursts, ['a'], ['b'], ['c']].map(inThreads));
  expect(woke.slice(5)).toEqual([false, true, true]);
});

test.each([
  ['the text of a wake', [woken('a')], 'Wake up\n', true],
  ['that of an earlier wake, which was queued', [turnBy('a')], 'Wake up', true],
  [
    'any text just after the agent was kept going',
    [MINUTE, { type: 'kept-going' }],
    'Read your mail',
    true,
  ],
  ['any text long after', [{ type: 'kept-going' }], 'Go on', false],
  ['other words after a wake', [woken('a')], 'Go on', false],
  ['words that only look like ours', [], 'agent-mail: is it up?', false],
])("whether a prompt is ours and not the person's: %s", (_, events, prompt, isOurs) => {
  expect(isOwnPrompt(after([IDLE, events]), MINUTE, prompt)).toBe(isOurs);
});

test('a wake is delivered once, and not after the session has stirred', () => {
  const state = after([IDLE, woken('a')]);
  const { text, events } = deliverWake(state);
  expect(text).toBe('Wake up');
  for (const later of [events, [hooked('prompt')]])
    expect(deliverWake(after(later, state))).toEqual({ events: [] });
});

test.each([
  ['wakeable', [], true],
  ['at_prompt', [], false],
  ['at_prompt', [woken('a'), { type: 'wake-failed' }], true],
  ['at_prompt', range(30).map((at) => turnBy(`${at}`)), true],
  ['working', [hooked('prompt')], true],
  ['working', [hooked('afterTool', { subagent: 'a' })], true],
  ['working', [hooked('prompt'), hooked('start', { isCompaction: true })], true],
])('others see a session as %s (%#)', (activity, events, canDeliver) => {
  expect(activityOf(after([IDLE, events]), MINUTE, canDeliver)).toBe(activity);
});
