import fc from 'fast-check';
import { earlierThan, plansOf, railsOf } from '../../src/dashboard/tasks/graph.rules.js';

/** Ids are in no order of the work, as in a plan that names later tasks. */
const graphs = fc
  .tuple(
    fc.uniqueArray(fc.integer({ min: 1, max: 99 }), { maxLength: 40 }),
    fc.infiniteStream(fc.array(fc.nat(), { maxLength: 3 })),
  )
  .map(([ids, picks]) =>
    ids.map((id, at) => ({
      id,
      state: 'open',
      reviews: null,
      after: at ? picks.next().value.map((pick) => ids[pick % at]) : [],
    })),
  );

it('draws every task once, after those before it, and no line that is no link', () => {
  fc.assert(
    fc.property(graphs, (tasks) => {
      const plans = plansOf(tasks);
      expect(plans.flat().sort((a, b) => a.id - b.id)).toEqual(
        tasks.toSorted((a, b) => a.id - b.id),
      );
      for (const plan of plans) {
        const owners = new Map();
        railsOf(plan).forEach(({ own, above, below, from }, row) => {
          const earlier = earlierThan(plan[row]);
          expect(plan.slice(0, row).map(({ id }) => id)).toEqual(expect.arrayContaining(earlier));
          expect(from).toEqual(above.filter((lane) => earlier.includes(owners.get(lane))));
          expect(own).toBeLessThan(6);
          if (below.includes(own)) owners.set(own, plan[row].id);
        });
      }
    }),
  );
});
