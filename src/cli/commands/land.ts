import { spawn } from 'node:child_process';
import { type Command, Option } from 'commander';
import { definedOf } from '../../common/collections.js';
import { quote } from '../../common/text.js';
import type { Reservation } from '../../files/files.answers.js';
import type { Landing } from '../../landings/landings.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { releasedLine } from '../../wording/file-texts.js';
import { lines, somePaths } from '../../wording/lines.js';
import { Clone } from '../changes/clone.js';
import { branchOf } from '../checkout/checkout.js';
import { requireGit } from '../checkout/git.js';
import { isReplaying } from '../checkout/new-changes.js';
import { dryRun } from '../landing/dry-run.js';
import type { Job } from '../landing/job.js';
import { joinLine, runLanding } from '../landing/landing.js';
import type { Work } from '../landing/merging.js';
import { type LandingSummary, landingText, nameOfWork, summaryOf } from '../landing/outcome.js';
import { TargetBranch } from '../landing/target-branch.js';
import { inWorkshop } from '../landing/workshop.js';
import type { Context } from '../service-client/call.js';
import { operationNamed } from '../service-client/known-operations.js';
import { patientCalls } from '../service-client/patient-call.js';
import { liveSessionsOf } from '../session/sessions.js';
import type { SharedFlags } from '../system/environment.js';
import { EXIT, Failure, wrongUsage } from '../system/failure.js';
import { print, printJson, warn } from '../system/terminal.js';
import { acting, actorsAround, contextFor, startingNewName, withExamples } from './context.js';
import { reportNow } from './report-now.js';
import { addRouteCommand, type RouteCommand } from './route-command.js';
import { landingsView } from './views/landing-views.js';

interface LandFlags extends SharedFlags {
  onto?: string;
  dryRun?: boolean;
  with?: string[];
  detach?: boolean;
  /** The landing that a detached process takes over. */
  joined?: string;
}

function workOf(clone: Clone, typed: string | undefined): Work {
  const name = typed?.trim() || undefined;
  const named = name ? clone.refs.typed(name) : undefined;
  const commit = named?.tip ?? clone.commitAt(name ?? 'HEAD');
  if (!commit)
    throw wrongUsage(
      name ? `git knows no branch or commit ${quote(name)} here.` : 'Nothing is committed yet.',
    );
  const isOwn = !name || name === 'HEAD';
  if (isOwn && isReplaying(clone.checkout))
    throw new Failure(
      EXIT.refused,
      'A merge or a rebase is under way in this checkout.',
      'Finish or abort it, and land again.',
    );
  return { branch: isOwn ? branchOf(clone.checkout) : (named?.ownName ?? ''), commit };
}

function mentionUncommitted({ clone, work }: Job, tip: string): void {
  const paths = work.commit === clone.commitAt('HEAD') ? clone.uncommitted() : [];
  if (paths.length === 0) return;
  if (clone.history.contains(tip, work.commit))
    throw new Failure(
      EXIT.refused,
      `Nothing is committed that could land. Not committed: ${somePaths(paths, 300)}.`,
      'Commit it, and land again.',
    );
  warn(`What is not committed is left out: ${somePaths(paths, 300)}.`);
}

function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(name, () =>
      controller.abort(new Failure(EXIT.refused, 'It was stopped before it had landed.')),
    );
  return controller.signal;
}

function detach(
  { id, agent_name }: Landing,
  { target, clone }: Job,
  { url, project }: LandFlags,
): void {
  const flags = Object.entries(
    definedOf({ joined: id, onto: target.name, as: agent_name, url, project }),
  ).map(([name, value]) => `--${name}=${value}`);
  const cwd = project ? '.' : clone.checkout.root;
  spawn(process.execPath, [process.argv[1]!, 'land', ...flags], {
    cwd,
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  }).unref();
}

function show(outcome: LandingSummary & { released?: Reservation[] }, { json }: LandFlags): void {
  if (outcome.state !== 'landed' && outcome.state !== 'passed') process.exitCode = EXIT.refused;
  const { released = [] } = outcome;
  if (json) printJson(outcome);
  else print(lines(landingText(outcome), released.length > 0 && releasedLine({ released })));
}

async function reportAfter({ call, target, work }: Job, { project }: Context): Promise<void> {
  const { changes } = await call('list_changes', { limit: LIMITS.pageSize });
  if (!changes.some(({ branch }) => branch === work.branch)) return;
  // Another lander may have made the push, and then this clone must fetch it.
  await target.tip();
  await reportNow(project!, call);
}

async function land(typed: string | undefined, flags: LandFlags): Promise<void> {
  if (flags.with && !flags.dryRun)
    throw wrongUsage("--with tries another's work, and so needs --dry-run.");
  requireGit();
  const context = await contextFor(operationNamed('join_landing'), flags);
  const clone = Clone.of(context.project!);
  if (!clone) throw wrongUsage('This folder is not in a git checkout.');
  const call = patientCalls(context);
  const { name } = flags.dryRun ? {} : await acting(context, actorsAround(context), flags);
  if (flags.detach && !name)
    throw wrongUsage('--detach mails its outcome, so it needs an agent.', 'Give --as <name>.');
  const taken =
    flags.joined &&
    (await call('watch_landing', { agent_name: name, landing_id: Number(flags.joined) })).landing;
  const work = taken || workOf(clone, typed);
  const target = TargetBranch.of(clone, work.branch, work.commit, flags.onto);
  const tip = await target.tip();
  const job = { clone, work, target, settings: target.settingsAt(tip), call };
  if (!taken) mentionUncommitted(job, tip);

  const signal = interruption();
  if (flags.dryRun) {
    const verdict = await inWorkshop(clone.checkout, (workshop) =>
      dryRun(job, workshop, tip, flags.with ?? [], signal),
    );
    return show(await summaryOf(job, verdict, flags.with ?? []), flags);
  }
  const landing =
    taken ||
    (await startingNewName(context, flags, () => joinLine(job, tip, name, flags.detach === true)));
  if (!flags.detach) {
    const outcome = await runLanding(job, context, landing, signal);
    // Without a watcher, the work would stay listed as unmerged.
    if (outcome.landed_in && liveSessionsOf(clone.checkout).length === 0)
      await reportAfter(job, context).catch(() => {});
    return show(outcome, flags);
  }
  detach(landing, job, flags);
  return flags.json
    ? printJson({ landing })
    : print(
        `${nameOfWork(work)} is in line, as landing ${landing.id}. Mail will tell you what came of it.`,
      );
}

const LANDINGS: RouteCommand = {
  name: 'landings',
  operation: 'list_landings',
  summary: 'show the line of work that is landing, and what came of the last landings',
  examples: ['agent-mail landings'],
  view: landingsView,
};

export function addLanding(program: Command): void {
  const command = program
    .command('land')
    .description(
      "merge a branch onto its target, run the repository's check, and push; exits 1 if it is turned back",
    )
    .argument('[branch]', 'by default that of this checkout')
    .option('--onto <branch>', 'the target, if not the usual one')
    .option('--dry-run', 'merge and check, and move nothing')
    .option(
      '--with <branch>',
      "with --dry-run, merge another's work first; may be repeated",
      (each, all: string[] = []) => [...all, each.trim()],
    )
    .addOption(new Option('--detach', 'return at once, and mail the outcome').conflicts('dryRun'))
    .addOption(new Option('--joined <id>').hideHelp());
  withExamples(
    command,
    'agent-mail land',
    'agent-mail land --detach',
    'agent-mail land --dry-run --with search',
  ).action((branch: string | undefined) => land(branch, command.optsWithGlobals()));
  addRouteCommand(program, LANDINGS);
}
