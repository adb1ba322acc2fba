import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { startFarDatabase } from '../../test/support/far-database.js';
import { beforeCleanUp } from '../../test/support/processes.js';
import { printRows, progress, report } from '../report.js';
import { Day } from './day.js';
import { carefulGit, hastyGit } from './git-teams.js';
import { judge } from './judge.js';
import { withAgentMail } from './mail-team.js';
import { Merges } from './merges.js';
import { CHECK_SECONDS, planFor } from './plan.js';
import { tableOf, targetsOf } from './targets.js';

const DISTANCE_MS = 40;
/** About as many of ours as two cores can serve without making them wait. */
const AGENTS_AT_ONCE = 20;

const nameOf = (teamOf, { agents, check, seed }) => `${teamOf.name}-${agents}-${check}-${seed}`;

const tasksFor = (agents) => Math.max(12, 2 * agents);

async function judged(day) {
  const clones = day.machines.map(({ clone }) => clone);
  const merges = new Merges(day.origin, day.main.env, clones);
  const found = await judge(day, await day.team.notices(), merges);
  const bytes = day.heard.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  day.findings = found;
  return {
    bytesPerTask: bytes / day.tasks.length,
    warnings: found.warnings.length,
    falseWarnings: found.falseWarnings.length,
    targetConflicts: found.conflicts.length,
    unwarned: found.unwarned.length,
  };
}

/** For whoever looks into a miss. */
function save(
  folder,
  name,
  figures,
  { findings, heard, conflicts, versions, failures, putBack, begunWithout, main },
) {
  const record = {
    figures,
    findings,
    heard,
    conflicts,
    versions,
    failures,
    putBack,
    begunWithout,
    tips: main?.tips,
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, `${name}.json`),
    JSON.stringify(record, (key, value) => (key === 'seat' ? value?.at : value)),
  );
}

async function runDay(postgres, teamOf, setting, { tasks, pace, record, stopping }) {
  stopping.throwIfAborted();
  const { agents, check, seed } = setting;
  const name = nameOf(teamOf, setting);
  const plan = planFor(agents, tasks ?? tasksFor(agents), seed);
  const day = new Day(teamOf, plan, { agents, checkSeconds: CHECK_SECONDS[check], pace });
  const far = day.team.needsService
    ? await startFarDatabase(await postgres.createDatabase(), DISTANCE_MS)
    : undefined;
  const shutDown = beforeCleanUp(() => day.shutDown().finally(() => far?.close()));
  let figures;
  try {
    await day.setUp(far?.url);
    figures = await (far ? far.whileFar(() => day.run()) : day.run());
    day.ending.abort();
    if (far) Object.assign(figures, await judged(day));
    progress(
      `${name}: ${figures.minutes.toFixed(1)} minutes, processors ${Math.round(100 * figures.busy)}% busy`,
    );
    return figures;
  } finally {
    if (record) save(record, name, figures, day);
    await shutDown();
  }
}

/**
 * The cases of one size of team. The git teams mostly sleep, so all their days run at once. Hooks and watchers need
 * the processors, so ours wait until the hasty days are over, and then take turns.
 */
async function casesOf(agents, postgres, options) {
  const settings = options.checks.flatMap((check) =>
    options.seeds.map((seed) => ({ agents, check, seed })),
  );
  const dayOf = (teamOf, setting) =>
    runDay(postgres, teamOf, setting, options).catch((error) => {
      // A day that breaks down must not cost the hours of the others.
      options.stopping.throwIfAborted();
      progress(`${nameOf(teamOf, setting)} has broken down: ${error.stack}`);
      process.exitCode = 1;
    });
  const daysOf = (teamOf, atOnce = Infinity) =>
    pLimit(atOnce).map(settings, (setting) => dayOf(teamOf, setting));
  const hastyDays = daysOf(hastyGit);
  const [careful, hasty, ours] = await Promise.all([
    daysOf(carefulGit),
    hastyDays,
    hastyDays.then(() => daysOf(withAgentMail, Math.ceil(AGENTS_AT_ONCE / agents))),
  ]);
  return careful
    .map((each, at) => ({ ...settings[at], careful: each, hasty: hasty[at], ours: ours[at] }))
    .filter((each) => each.careful && each.hasty && each.ours);
}

/** The same plan in three teams, for each size, check and seed. */
export async function teamDay(postgres, options) {
  const [cases, stop] = [[], new AbortController()];
  beforeCleanUp(() => stop.abort());
  for (const agents of options.agents)
    cases.push(...(await casesOf(agents, postgres, { ...options, stopping: stop.signal })));
  if (cases.length === 0) return;

  printRows(tableOf(cases));
  for (const { measure, target, result, figures, isMet } of targetsOf(cases)) {
    report(measure, target, isMet ? result : `${result}, missed`, figures);
    if (!isMet) process.exitCode = 1;
  }
  const span = (figureOf) => {
    const figures = cases.map(({ ours }) => Math.round(figureOf(ours)));
    return [...new Set([Math.min(...figures), Math.max(...figures)])]
      .map((each) => each.toLocaleString('en'))
      .join('–');
  };
  report(
    "Bytes put into an agent's context, for each task",
    '',
    span(({ bytesPerTask }) => bytesPerTask),
  );
  report(
    'Share of the time for which the processors were busy',
    '',
    `${span(({ busy }) => 100 * busy)}%`,
  );
}
