import { dependsOnHolder, isDenied } from '../../src/cli/guard/denial.rules.js';

const [HERE, ELSEWHERE] = [false, true].map((worksElsewhere) => ({
  worksElsewhere,
  madeCommit: false,
}));
const AUTHOR = { ...ELSEWHERE, madeCommit: true };

const clashOf = ({ kind = 'write', agent, reserves, ...reservation }) => ({
  reservation: { agent_name: 'peer', exclusive: true, ...reservation },
  effect: { kind, agent },
  ownNames: ['helper', 'me'],
  reserves,
});

// Each row has the verdict for a holder that is here, elsewhere, the commit's author, and not known.
test.each([
  ["an edit of another's file", {}, 'deny deny deny deny'],
  ["a commit of another's file", { kind: 'commit' }, 'deny deny deny deny'],
  ['an edit under a shared reservation', { exclusive: false }, 'allow allow allow allow'],
  ['an edit of its own file', { agent_name: 'ME' }, 'allow allow allow allow'],
  ['an edit under its other name', { agent_name: 'helper' }, 'allow allow allow allow'],
  ["a command on the holder's behalf", { agent: 'peer' }, 'allow allow allow allow'],
  ["a command on a third's behalf", { agent: 'third' }, 'deny deny deny deny'],
  ['dropping changes', { kind: 'discard' }, 'deny allow allow deny'],
  ['replaying a commit', { kind: 'replay' }, 'deny deny allow deny'],
  [
    'an edit during a turn in a shared checkout',
    { turn_scope: 'checkout' },
    'deny allow allow deny',
  ],
  ['a commit then', { turn_scope: 'checkout', kind: 'commit' }, 'deny allow allow deny'],
  [
    'an edit then that would reserve too',
    { turn_scope: 'checkout', reserves: true },
    'deny deny deny deny',
  ],
  ['an edit during a turn that reserves always', { turn_scope: 'project' }, 'deny deny deny deny'],
])('%s', (_, facts, expected) => {
  const clash = clashOf(facts);
  const verdicts = [HERE, ELSEWHERE, AUTHOR, undefined].map((holder) =>
    isDenied(clash, holder) ? 'deny' : 'allow',
  );
  expect(verdicts.join(' ')).toBe(expected);
  expect(dependsOnHolder(clash)).toBe(new Set(verdicts).size > 1);
});
