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
  // Only these can be compared: without agent-mail nothing warns, reserves or gives a task back.
  const both = (measure, figure) =>
    report(measure, '', figure(ours.day), `without agent-mail: ${figure(without)}`);
  both('Merge conflicts', ({ conflicts }) => conflicts.length);
  both('Minutes', ({ minutes }) => minutes.toFixed(1));

  const { day, trespasses, unnoticed } = ours;
  const denied = trespasses.filter(({ doneAt }) => !doneAt).length;
  report(
    'Merge conflicts that neither agent was warned of',
    '≤ 1%',
    share(ours.unwarned, day.conflicts),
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
    `${denied} denied`,
  );
  report('Tasks lost', '0', `${ours.lost.length} of ${day.tasks.length}`);
  report('Tasks held by two agents at once', '0', ours.doubleClaims.length);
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
    const ours = await judged(days[0]);
    if (record) save(record, ours, await days[0].notices());
    tell(ours, days[1]);
  } finally {
    await Promise.all(days.map((day) => day.shutDown()));
    far.close();
  }
}
