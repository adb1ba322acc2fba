import { activeAgent, nameInUse, taskChange } from '../../src/sessions/sessions.rules.js';

const known = {
  name: 'api',
  program: 'codex',
  model: null,
  task_description: 'Login',
  session_id: 'one',
  started_at: 'then',
};

describe('sessions', () => {
  it('given an earlier start, a resume keeps the fields left out', () => {
    expect(activeAgent('api', known, { task_description: 'Logout' }, 'now')).toMatchObject({
      program: 'codex',
      task_description: 'Logout',
      started_at: 'then',
      last_active_at: 'now',
    });
  });

  it.each([
    [true, 'two', ['name_in_use']],
    [true, 'one', []],
    [true, undefined, []],
    [false, 'two', []],
  ])('given a name (active: %s), session %s is warned %j', (isActive, sessionId, codes) => {
    expect(nameInUse(known, isActive, sessionId).map(({ code }) => code)).toEqual(codes);
  });

  it('given a task, a heartbeat records only a different one', () => {
    expect([undefined, 'Login', 'Logout'].map((task) => taskChange(known, task).length)).toEqual([
      0, 0, 1,
    ]);
  });
});
