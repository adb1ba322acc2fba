import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Reporter } from '../dist/src/cli/changes/reporter.js';
import { StandingReports } from '../dist/src/cli/changes/standing-reports.js';
import { plainCalls } from '../dist/src/cli/service-client/quick-call.js';
import { findCheckout } from '../dist/src/cli/checkout/checkout.js';
import { Checkout, FILE, TEXT } from '../test/changes/checkouts.js';
import { Scene } from '../test/cli/scene.js';
import { write } from '../test/cli/workbench.js';
import { eventually, processesWith, range, sleep } from '../test/support/processes.js';
import { startService } from '../test/support/service.js';
import { interleave, megabytesOf, millisecondsOf } from './load.js';
import { report, reportRatio } from './report.js';

const FILES = 50_000;
const IDLE_SECONDS = 120;
const pathOf = (at) => `packages/p${at % 50}/src/m${at % 1000}/f${at}.ts`;

/** A branch with 20 changed files, half of them committed, while the target has moved and 29 others report. */
async function largeCheckout(service) {
  const scene = new Scene(service, { [FILE]: TEXT }).withProcesses();
  scene.git('config', 'gc.auto', '0');
  write(
    scene.root,
    Object.fromEntries(range(FILES).map((at) => [pathOf(at), `// ${at}\n${TEXT}`])),
  );
  scene.git('add', '.');
  scene.git('commit', '--quiet', '-m', 'Grow');
  await scene.wire('claude');
  const checkout = new Checkout(scene, 'work');
  for (const at of range(20)) {
    checkout.setLine(5, 'changed', pathOf(at));
    if (at < 10) checkout.commit();
  }
  write(scene.root, { [pathOf(0)]: `// 0\n${TEXT}// more\n` });
  scene.commitAll();
  await scene.project.post('session/start', { agent_name: 'peer' });
  await checkout.changes();
  const { versions } = await scene.project.get('changes/reports');
  const [{ target, base, files }] = (await scene.project.get('changes/reports', { versions }))
    .reports;
  for (const at of range(29)) {
    const place = { host: 'other', checkout: `/work/${at}`, branch: `other-${at}` };
    await scene.project.post('changes/report', { ...place, target, base, files });
  }
  // Git reads again the files that are no older than its index.
  await sleep(2000);
  checkout.git('status');
  return checkout;
}

/** What a watcher does at each look. It reads its files again only if `hasChanged`. */
function newWatcher(service, { root, scene }, agent_name) {
  const project = { name: scene.project.path };
  const reports = new StandingReports(
    plainCalls({ url: service.url }, project, { timeoutMs: 60_000 }),
  );
  const reporter = new Reporter(findCheckout(root), project.name, reports);
  const settings = { ignore_changes: [] };
  let snapshot;
  return async ({ hasChanged = true } = {}) => {
    const news = await reports.read();
    if (hasChanged) snapshot = reporter.snapshot(settings);
    if (hasChanged || news.length > 0) await reporter.report(snapshot, settings, { agent_name });
  };
}

async function reportCost(service, checkout) {
  let edits = 0;
  const reportBy = (look) => {
    checkout.setLine(20, `edit ${edits++}`, pathOf(15));
    return millisecondsOf(look);
  };
  const watching = newWatcher(service, checkout);
  const [later, first, status] = await interleave(
    21,
    () => reportBy(watching),
    () => reportBy(newWatcher(service, checkout)),
    () => millisecondsOf(() => checkout.git('--no-optional-locks', 'status')),
  );
  reportRatio(
    'A report after an edit, on 50,000 files, against `git status`',
    '≤ 2×',
    [later, status],
    'ms',
  );
  reportRatio("The same, a session's first", '≤ 2×', [first, status], 'ms');
}

/** Of the process and of the programs that it has run. */
function processorSecondsOf(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  return (
    ticks.reduce((sum, each) => sum + Number(each), 0) /
    Number(execFileSync('getconf', ['CLK_TCK']))
  );
}

/** Checkouts that all change one line of a lock file. Gives what makes an unrelated edit, and what counts the notices. */
async function crowdOf(count) {
  const service = await startService();
  const scene = new Scene(service, { [FILE]: TEXT, 'lock.json': TEXT });
  const checkouts = range(count).map((at) =>
    new Checkout(scene, `agent${at}`).setLine(5, `${at}`, 'lock.json'),
  );
  for (const { branch } of checkouts)
    await scene.project.post('session/start', { agent_name: branch });
  const watchers = checkouts.map((each) => newWatcher(service, each, each.branch));
  const allLook = async () => {
    for (const look of watchers) await look({ hasChanged: false });
  };
  for (const look of watchers) await look();
  await allLook();
  let edits = 0;
  return {
    notices: async () => (await scene.project.events('message.sent')).length,
    async edit() {
      const before = processorSecondsOf(service.program.pid);
      write(checkouts[edits % count].root, { [`src/own${edits}.ts`]: 'new\n' });
      await watchers[edits++ % count]();
      // The second look would find any report that the first has caused.
      for (let looks = 0; looks < 2; looks++) await allLook();
      return (processorSecondsOf(service.program.pid) - before) * 1000;
    },
  };
}

async function crowdCost() {
  const [many, few] = [await crowdOf(100), await crowdOf(10)];
  await sleep(5000);
  reportRatio(
    "The service's processor time for an unrelated edit, when 100 checkouts change one lock file, against 10",
    '≤ 15×',
    await interleave(9, many.edit, few.edit),
    'ms',
  );
  report('Notices about that file, for 100 agents', '100', `${await many.notices()}`, '');
}

async function idleCost(large) {
  const small = new Scene(large.scene.project, { [FILE]: TEXT }).withProcesses();
  await small.wire('claude');
  const sessions = [await small.started(), await large.session()];
  const hook = sessions[0].awaitWake();
  const pidOf = (text) => eventually(() => processesWith(text)[0]);
  const watched = [
    ['An idle watcher, in a small checkout', await pidOf(`watcher/main.js ${sessions[0].id}`)],
    ['The same, on 50,000 files', await pidOf(`watcher/main.js ${sessions[1].id}`)],
    ["Claude Code's hook that waits for mail", await pidOf(`${small.bench.bin}/agent-mail wake`)],
  ];
  await sleep(20_000);
  const before = watched.map(([, pid]) => processorSecondsOf(pid));
  await sleep(IDLE_SECONDS * 1000);
  watched.forEach(([what, pid], at) => {
    const share = (100 * (processorSecondsOf(pid) - before[at])) / IDLE_SECONDS;
    const memory = ['VmRSS', 'RssAnon'].map((field) => megabytesOf({ program: { pid } }, field));
    report(what, '', `${share.toFixed(1)}% of a core`, `${memory[0]} MB, ${memory[1]} MB its own`);
  });
  for (const session of sessions) await session.fire('end');
  await hook.exited;
}

export async function changes() {
  await crowdCost();
  const service = await startService();
  const checkout = await largeCheckout(service);
  await reportCost(service, checkout);
  await idleCost(checkout);
}
