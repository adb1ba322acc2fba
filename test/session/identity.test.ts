import { identify, nameForMistakenSuccessor } from '../../src/cli/session/identity.rules.js';
import { NEW_SESSION } from '../../src/cli/session/session.state.js';
import { after, hooked, PROCESS, PROJECT, started } from './states.js';

const ended = (cause) => ({ type: 'ended', cause });
const OTHER_PROCESS = { ...PROCESS, pid: 2 };
const WORKTREE = { ...PROJECT, root: '/work/other' };

function listed(...events) {
  const state = after(events);
  return { ...state, isLive: !state.end };
}

function arrive(arrival, sessions, known = NEW_SESSION) {
  const own = { id: 'new', program: 'codex', project: PROJECT, process: PROCESS, ...arrival };
  const { events, cautions, predecessor } = identify(known, 100, own, sessions);
  // As the journal stores them.
  return {
    ...after(JSON.parse(JSON.stringify(events)), known),
    cautions: cautions.join(),
    predecessor,
  };
}

describe('after /clear', () => {
  it.each([
    [
      'the session that said it was cleared',
      [listed(started('a')), listed(started('b'), ended('clear'))],
      'b',
    ],
    [
      'the later of two that did',
      [listed(started('a'), 2, ended('clear')), listed(started('b'), 1, ended('clear'))],
      'a',
    ],
    [
      'one that did in another worktree',
      [listed(started('a', { project: WORKTREE }), ended('clear'))],
      'a',
    ],
    [
      'the only one in this checkout',
      [listed(started('a')), listed(started('b', { project: WORKTREE }))],
      'a',
    ],
    [
      'the last that ended, if none is open',
      [listed(started('a'), 1, ended('exit')), listed(started('b'), 2, ended('exit'))],
      'b',
    ],
    [
      'an open one that began after the other ended',
      [listed(started('a'), 1, ended('exit')), listed(started('b', { startedAt: 2 }))],
      'b',
    ],
    [
      "nobody, for another process's",
      [listed(started('a', { process: OTHER_PROCESS }), ended('clear'))],
      undefined,
    ],
    [
      "nobody, for another client's",
      [listed(started('a', { program: 'cursor' }), ended('clear'))],
      undefined,
    ],
    [
      "nobody, for another project's",
      [listed(started('a', { project: { ...PROJECT, name: 'x' } }), ended('clear'))],
      undefined,
    ],
    [
      'nobody, for one that has been succeeded',
      [listed(started('a'), { type: 'replaced', next: 'x' })],
      undefined,
    ],
  ])('a session goes on as %s', (_, sessions, name) => {
    const arrived = arrive({ isClear: true }, sessions);
    expect([arrived.name, arrived.predecessor, arrived.cautions]).toEqual([
      name,
      name && `of-${name}`,
      '',
    ]);
  });

  it.each([
    ['two are open', [listed(started('a')), listed(started('b'))]],
    [
      'one ended while the other was open',
      [listed(started('a')), listed(started('b'), 5, ended('exit'))],
    ],
  ])('it takes no name, and is told the candidates, if %s', (_, sessions) => {
    expect(arrive({ isClear: true }, sessions)).toMatchObject({
      name: undefined,
      cautions: expect.stringContaining('one of a, b'),
    });
  });

  it.each([
    ['reports /clear as an exit', { clearsByEnding: true }, 'a'],
    ['does not', {}, undefined],
    ['has no known process', { clearsByEnding: true, process: undefined }, undefined],
  ])('a new session after an end, in a client that %s', (_, arrival, name) => {
    const { process } = { process: PROCESS, ...arrival };
    expect(arrive(arrival, [listed(started('a', { process }), ended('exit'))]).name).toBe(name);
  });

  it("it keeps the agent's subagents and what the end released, and none of what it was told", () => {
    const lost = { released: [{ path: 'a.ts' }], reopened: [1] };
    const before = listed(
      started('a'),
      { type: 'named', name: 'helper', subagent: 's' },
      { type: 'told', topic: 'new-mail', subjects: ['1'] },
      ended('exit'),
      { type: 'work-lost', lost },
    );
    const { subagents, told, ...arrived } = arrive({ isClear: true }, [before]);
    expect(subagents).toMatchObject([{ subagent: 's', name: 'helper', firstSession: 'of-a' }]);
    expect([arrived.lost, told]).toEqual([lost, {}]);
  });

  it.each([
    ['still has the name', [started('a')], 'a-2'],
    ['has taken another', [started('a'), { type: 'named', name: 'b' }], undefined],
    ['has ended', [started('a'), ended('exit')], undefined],
  ])('a successor by mistake is renamed only if it %s (%#)', (_, events, name) => {
    expect(nameForMistakenSuccessor(after([started('a')]), after(events), [])).toBe(name);
  });
});

describe('AGENT_MAIL_AGENT', () => {
  const [first, second] = [listed(started('api')), listed(started('api-2'))];
  it.each([
    ['is the name', {}, [], 'api'],
    ['is shared with a terminal that was given it too', {}, [first], 'api'],
    [
      'is numbered under the session that passed it down',
      { launchers: ['of-api'] },
      [first],
      'api-2',
    ],
    [
      'is numbered where terminals share their variables',
      { sharesEnvironment: true },
      [first],
      'api-2',
    ],
    ['takes the lowest free number', { sharesEnvironment: true }, [first, second], 'api-3'],
    [
      'is free once its session has gone',
      { sharesEnvironment: true },
      [{ ...first, isLive: false }],
      'api',
    ],
  ])('%s', (_, arrival, sessions, name) => {
    const arrived = arrive({ asked: 'api', ...arrival }, sessions);
    expect([arrived.name, arrived.cautions.includes(`this one is ${name}`)]).toEqual([
      name,
      name !== 'api',
    ]);
  });
});

describe('a session that starts again', () => {
  const lost = { type: 'work-lost', lost: { released: [{ path: 'a.ts' }], reopened: [1] } };
  const renamed = [
    started('api', { asked: 'api', arrivedAt: 'then' }),
    { type: 'named', name: 'own' },
  ];
  it.each([
    [
      'keeps the name that it took',
      [],
      { asked: 'api' },
      { name: 'own', startedAt: 0, arrivedAt: 'then' },
    ],
    [
      'takes a name that is newly asked for',
      [],
      { asked: 'web' },
      { name: 'web', names: ['api', 'own'] },
    ],
    [
      'begins anew in another process',
      [],
      { process: OTHER_PROCESS },
      { name: 'own', startedAt: 100, arrivedAt: undefined },
    ],
    [
      'gets back its files and tasks after a crash',
      [ended('crash'), lost],
      {},
      { lost: lost.lost, end: undefined },
    ],
    [
      'gets back only its tasks after an exit',
      [ended('exit'), lost],
      {},
      { lost: { released: [], reopened: [1] } },
    ],
  ])('%s', (_, events, arrival, expected) => {
    const cleared = listed(started('other'), ended('clear'));
    const known = after([renamed, hooked('start'), events]);
    expect(arrive({ isClear: true, ...arrival }, [cleared], known)).toMatchObject(expected);
  });
});
