// What the days come to. A case is one seed, size and check, with the figures of each team.

const TEAMS = { careful: 'Careful git', hasty: 'Hasty git', ours: 'agent-mail' };
const MOST = { careful: 0.5, hasty: 1.25 };
const COLUMNS = {
  minutes: 'Minutes',
  checks: 'Checks',
  redSeconds: 'Seconds red',
  conflicts: 'Conflicts',
  begunWithout: 'Begun without code',
  personSteps: 'Steps for a person',
};

const sum = (cases, figureOf) => cases.reduce((total, each) => total + figureOf(each), 0);
const nameOf = ({ agents, check }) => `${agents} agents, ${check} check`;
const ratioOf = (cases, team) =>
  sum(cases, ({ ours }) => ours.minutes) / sum(cases, (each) => each[team].minutes);

const bySetting = (cases) =>
  [...new Set(cases.map(nameOf))].map((name) => [
    name,
    cases.filter((each) => nameOf(each) === name),
  ]);

/** A cell has a figure for each seed. */
export function tableOf(cases) {
  const shown = (name, figure) => figure.toFixed(name === 'minutes' ? 1 : 0);
  const rows = bySetting(cases).flatMap(([name, seeds]) =>
    Object.entries(TEAMS).map(([team, title], at) => [
      at === 0 ? name : '',
      title,
      ...Object.keys(COLUMNS).map((column) =>
        seeds.map((each) => shown(column, each[team][column])).join(', '),
      ),
    ]),
  );
  return [['Setting', 'Team', ...Object.values(COLUMNS)], ...rows];
}

/** Each target with its result, and whether that meets it. Times are summed over the seeds. */
export function targetsOf(cases) {
  const none = (measure, figureOf) => {
    const count = sum(cases, ({ ours }) => figureOf(ours));
    return { measure, target: '0', result: `${Math.round(count)}`, isMet: count === 0 };
  };
  const share = (measure, percent, part, whole) => {
    const [some, all] = [part, whole].map((name) => sum(cases, ({ ours }) => ours[name]));
    return {
      measure,
      target: `≤ ${percent}%`,
      result: `${some} of ${all}`,
      isMet: 100 * some <= percent * all,
    };
  };
  return [
    ...bySetting(cases).flatMap(([name, seeds]) =>
      Object.entries(MOST).map(([team, most]) => ({
        measure: `${name}: time, against ${TEAMS[team].toLowerCase()}`,
        target: `≤ ${most}×`,
        result: `${ratioOf(seeds, team).toFixed(2)}×`,
        figures: seeds.map((each) => ratioOf([each], team).toFixed(2)).join(', '),
        isMet: ratioOf(seeds, team) <= most,
      })),
    ),
    none('Seconds for which main was red', ({ redSeconds }) => redSeconds),
    none('Steps that needed a person', ({ personSteps }) => personSteps),
    share('Conflicts with the target that came unwarned', 1, 'unwarned', 'targetConflicts'),
    share('Warnings that git does not bear out', 2, 'falseWarnings', 'warnings'),
  ];
}
