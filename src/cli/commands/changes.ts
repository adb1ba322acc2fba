import type { Command } from 'commander';
import type { Change } from '../../changes/changes.answers.js';
import { oneLine, quoted } from '../../common/plain-text.js';
import { isSameName, quote } from '../../common/text.js';
import { LIMITS } from '../../protocol/limits.js';
import { placeOf } from '../../wording/place.js';
import { type Place, placeIn, worksIn } from '../checkout/place.js';
import type { Project } from '../checkout/project.js';
import { settingFaults } from '../checkout/setting-faults.js';
import { operationNamed } from '../service-client/known-operations.js';
import { patientCalls } from '../service-client/patient-call.js';
import { realPath } from '../system/disk.js';
import type { SharedFlags } from '../system/environment.js';
import { EXIT, Failure, wrongUsage } from '../system/failure.js';
import { print, printJson, warn } from '../system/terminal.js';
import { acting, actorsAround, contextFor, withExamples } from './context.js';
import { reportNow } from './report-now.js';
import { withProjectPaths } from './typed-paths.js';
import { changesView } from './views/change-views.js';

const operation = operationNamed('list_changes');
const limit = LIMITS.pageSize;

/** The one that is named, by its agent, branch or folder; else the caller's, or this checkout's. */
function chooseReport(changes: Change[], { root }: Project, which?: string, name?: string): Change {
  type Test = (each: Change) => boolean;
  const isIn =
    (folder?: string): Test =>
    (each) =>
      !each.set_aside && worksIn(each, { root: folder });
  const isBy =
    (agent = ''): Test =>
    (each) =>
      each.agent_name !== null && isSameName(each.agent_name, agent);
  const tests: Test[] =
    which === undefined
      ? [(each) => isIn(root)(each) && isBy(name)(each), isBy(name), isIn(root)]
      : [
          isBy(which),
          (each) => which === each.branch,
          (each) => each.checkout === realPath(which) && isIn(each.checkout)(each),
          (each) => which === placeOf(each),
          (each) => which === `${each.host}:${each.checkout}`,
        ];
  const found = tests.map((test) => changes.filter(test)).find(({ length }) => length > 0) ?? [];
  if (found.length === 1) return found[0]!;
  if (found.length > 1)
    throw wrongUsage(
      `That could be any of ${found.map((each) => quoted(placeOf(each), 300)).join(', ')}.`,
      'Give one of these.',
    );
  const whose = which === undefined ? 'This checkout' : quote(which);
  throw new Failure(EXIT.refused, `${whose} has no report.`, '`agent-mail changes` lists them.');
}

async function changes(
  typed: string | undefined,
  flags: SharedFlags & { drop?: boolean },
): Promise<void> {
  const context = await contextFor(operation, flags);
  const [project, call] = [context.project!, patientCalls(context)];
  const { name: agent_name } = await acting(context, actorsAround(context), flags);
  if (flags.drop) {
    const { changes: all } = await call('list_changes', { limit });
    const report = chooseReport(all, project, typed, agent_name);
    const { host, checkout, checkout_id, branch } = report;
    const answer = await call('drop_changes', { agent_name, host, checkout, checkout_id, branch });
    return flags.json
      ? printJson(answer)
      : print(`Dropped the report of ${oneLine(placeOf(report))}.`);
  }
  const caveats = await reportNow(project, call, agent_name);
  const { path } = withProjectPaths(operation, project, '.', { path: typed });
  const { branch, ...here } = project.root ? placeIn(project) : ({} as Place);
  const everyones = { path: path as string | undefined, limit };
  const answer = await call('list_changes', { ...everyones, ...here, agent_name });
  if (answer.collisions.some(({ kind }) => kind === 'conflict')) process.exitCode = EXIT.refused;
  if (flags.json) printJson(answer);
  else {
    const all = answer.collisions.length > 0 ? answer : await call('list_changes', everyones);
    const isSure = typed === undefined && caveats.length === 0 && !!project.root;
    print(changesView(answer, all.collisions, { isSure }));
  }
  for (const remark of [...settingFaults(project), ...caveats]) warn(remark);
}

export function addChanges(program: Command): void {
  const command = program
    .command('changes')
    .description(
      "report this checkout's unmerged changes, and show everyone's; exits 1 on a conflict",
    )
    .argument('[path]', 'only these files; with --drop, the agent, branch or folder of a report')
    .option('--drop', "forget an abandoned report; by default yours, or this checkout's");
  withExamples(
    command,
    'agent-mail changes',
    'agent-mail changes src/auth/',
    'agent-mail changes --drop old-branch',
  ).action((path: string | undefined) => changes(path, command.optsWithGlobals()));
}
