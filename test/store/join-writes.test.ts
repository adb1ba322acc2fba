import { joinWrites } from '../../src/store/join-writes.js';

const write = (touches, ...values) => ({
  text: `write ${values.map((_, index) => `$${index + 1}`)}`,
  values,
  touches,
});

it('joins writes only while they touch different tables', () => {
  const [again, unmarked, last] = [write('a', 4), write(undefined, 5), write('b', 6)];
  expect(joinWrites([write('a', 1), write('b', 2, 3), again, unmarked, last])).toEqual([
    { text: 'WITH write_0 AS (write $1), write_1 AS (write $2,$3) SELECT', values: [1, 2, 3] },
    again,
    unmarked,
    last,
  ]);
});
