import { isNews } from '../../src/cli/changes/news.rules.js';

const known = {
  version: 'old',
  meets: true,
  settled: [],
  pair: 'a.ts',
  hasUnknown: false,
  standing: '',
};

it.each([
  ['nothing has changed', {}, false],
  [
    'the other has changed, and compared itself with this one',
    { version: 'new', pair: 'b.ts', settled: ['own'] },
    false,
  ],
  ['the other has changed, and had not seen this one', { version: 'new' }, true],
  ['the other has changed, and neither can compare', { version: 'new', hasUnknown: true }, false],
  ['a fetch has changed the verdict', { pair: '' }, true],
  ['the other is stale', { version: 'new', settled: ['own'], standing: 'base' }, true],
])('a checkout reports again only what the service lacks: %s', (_, change, expected) => {
  expect(isNews({ ...known, ...change }, known, 'own')).toBe(expected);
});
