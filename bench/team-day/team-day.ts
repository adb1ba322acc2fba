import { writeFileSync } from 'node:fs';
import { startFarDatabase } from '../../test/support/far-database.js';
import { progress, report } from '../report.js';
import { Day } from './day.js';
import { judge } from './judge.js';
import { Merges } from './merges.js';
import { planTasks } from './plan.js';

const DISTANCE_MS = 40;

const share = (part, whole) =>
  `${part.length} of ${whole.length}` +
  (whole.length > 0 ? ` (${((100 * part.length) / whole.length).toFixed(1)}%)` : '');

const countOf = (day, pattern) => day.heard.filter(({ text }) => pattern.test(text)).length;

const bytesOf = (heard) => heard.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);

async function judged(day) {
  return { day, ...(await judge(day, new Merges(day.origin, day.machines[0].bench.env))) };
}

function tell(ours, without) {
  const both = (measure, target, figure) =>
    report(measure, target, figure(ours), `without agent-mail: ${figure(without)}`);
  const { day, trespasses, unnoticed } = ours;
  const denied = trespasses.filter(({ doneAt }) => !doneAt).length;
  both('Merge conflicts that neither agent was warned of', '≤ 1%', (each) =>
    share(each.unwarned, each.day.conflicts),
  );
  report(
    'Warnings of a conflict that git would not have had',
    '≤ 2%',
    share(ours.falseWarnings, ours.warnings),
  );
  report(
    "Edits of another's reserved file, neither denied nor pointed out",
    '0',
    `${unnoticed.length} of ${trespasses.length}`,
    `${denied} denied; without agent-mail, ${without.trespasses.length} were made`,
  );
  both('Tasks lost', '0', (each) => `${each.lost.length} of ${each.day.tasks.length}`);
  both('Tasks held by two agents at once', '0', (each) => each.doubleClaims.length);
  report(
    'Urgent mail never seen',
    '0',
    `${ours.unseen.length} of ${day.urgent.length}`,
    `${day.urgent.filter((mail) => mail.waitsForPrompt).length} went to an idle client that cannot be woken`,
  );
  report('Steps that needed a person', '0', day.pleas.length);
  report(
    "Bytes put into an agent's context, for each task",
    '',
    Math.round(bytesOf(day.heard) / day.tasks.length).toLocaleString('en'),
  );
  report(
    'Crashes and clears; wakes; lapses that agents were told of',
    '',
    [
      day.mishaps.length,
      countOf(day, /^agent-mail: message #/),
      countOf(day, /are not checked against reservations/),
    ].join('; '),
  );
  both('Minutes', '', (each) => each.day.minutes.toFixed(1));
}

/** For whoever looks into a miss. */
function save(file, { day, ...findings }, notices) {
  const { heard, edits, holds, conflicts, works, pleas } = day;
  const brief = (key, value) =>
    ['agent', 'terminal', 'day'].includes(key) ? undefined : key === 'seat' ? value?.at : value;
  const record = { ...findings, notices, heard, edits, holds, conflicts, works, pleas };
  writeFileSync(file, JSON.stringify(record, brief));
}

/** The same tasks with agent-mail and without, side by side. */
export async function teamDay(postgres, { tasks: count, seed, record }) {
  const far = await startFarDatabase(await postgres.createDatabase(), DISTANCE_MS);
  const tasks = planTasks(count, seed);
  const days = [new Day(tasks, far.url), new Day(tasks)];
  try {
    for (const day of days) await day.setUp();
    progress(`The day begins, with seed ${seed}`);
    await far.whileFar(() => Promise.all(days.map((day) => day.run())));
    const [ours, without] = await Promise.all(days.map(judged));
    if (record) save(record, ours, await days[0].notices());
    tell(ours, without);
  } finally {
    await Promise.all(days.map((day) => day.shutDown()));
    far.close();
  }
}
