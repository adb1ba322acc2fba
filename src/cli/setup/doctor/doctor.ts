import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { counted, quoted } from '../../../common/plain-text.js';
import { LIMITS } from '../../../protocol/limits.js';
import { Clone } from '../../changes/clone.js';
import { Repository } from '../../changes/repository.js';
import { Survey } from '../../changes/survey.js';
import { branchOf, type Checkout, findCheckout } from '../../checkout/checkout.js';
import { gapIn } from '../../checkout/gaps.js';
import { requireGit } from '../../checkout/git.js';
import { findProject, type Project, PROJECT_FILE } from '../../checkout/project.js';
import { settingFaults } from '../../checkout/setting-faults.js';
import { landingSettingsIn, membersOfProjectFile, readSettings } from '../../checkout/settings.js';
import { CLIENT_NAMES } from '../../clients/clients.js';
import { committedSettings } from '../../landing/committed-settings.js';
import { usualTarget } from '../../landing/target-branch.js';
import { type Endpoint, findEndpoint } from '../../service-client/endpoint.js';
import { readHealth } from '../../service-client/health.js';
import { patientCalls } from '../../service-client/patient-call.js';
import { quickCalls } from '../../service-client/quick-call.js';
import { below, realPath } from '../../system/disk.js';
import type { SharedFlags } from '../../system/environment.js';
import { EXIT, Failure, ignoreUnknownProject, isUnreachable } from '../../system/failure.js';
import { table } from '../../system/layout.js';
import { print, printJson } from '../../system/terminal.js';
import { ClientChecks, judgeCommand, judgeGuard, type Verdict } from './wiring-checks.js';

interface Finding {
  check: string;
  status: Verdict[0];
  detail: string;
}

async function finding(check: string, judge: () => Verdict | Promise<Verdict>): Promise<Finding> {
  try {
    const [status, detail] = await judge();
    return { check, status, detail };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const detail =
      check === 'service' || check === 'access' ? [error.message, error.hint] : [error.message];
    return { check, status: 'problem', detail: detail.join(' ').trim() };
  }
}

async function judgeService(endpoint: Endpoint): Promise<Verdict> {
  const { version, database, warnings = [] } = await readHealth(endpoint);
  const facts = `${endpoint.url}, version ${version}, ${database} database`;
  return ['ok', [facts, ...warnings.map(({ detail }) => detail)].join('. ')];
}

async function judgeAccess(endpoint: Endpoint): Promise<Verdict> {
  await patientCalls({ endpoint })('list_projects', {});
  return ['ok', endpoint.token ? 'the token is accepted' : 'no token is needed'];
}

async function judgeProject(project: Project | undefined, endpoint?: Endpoint): Promise<Verdict> {
  if (!project) return ['problem', 'This folder is not in a git checkout.'];
  if (!endpoint) return ['ok', project.name];
  const active = { status: 'active' } as const;
  const answer = await patientCalls({ endpoint, project })('list_agents', active).catch(
    ignoreUnknownProject,
  );
  if (!answer) return ['ok', `${project.name}; no session has started yet`];
  const isSlow = await quickCalls(endpoint, project)('list_agents', active).then(
    () => false,
    isUnreachable,
  );
  if (isSlow) return ['problem', 'The service answers more slowly than hooks can wait.'];
  return ['ok', `${project.name}; ${counted(answer.agents.length, 'active agent')}`];
}

function judgeSettings(project: Project): Verdict {
  const faults = settingFaults(project);
  if (faults.length > 0) return ['problem', faults.join(' ')];
  const { report_changes, reserve_on_edit, wake } = readSettings(project);
  return [
    'ok',
    `report_changes ${report_changes}, reserve_on_edit ${reserve_on_edit}, wake ${wake}`,
  ];
}

async function judgeTarget(
  checkout: Checkout,
  project: Project,
  endpoint?: Endpoint,
): Promise<Verdict> {
  const settings = readSettings(project);
  if (!settings.report_changes) return ['off', 'report_changes is off'];
  const listed =
    endpoint && patientCalls({ endpoint, project })('list_changes', { limit: LIMITS.pageSize });
  const reports = (await listed?.catch(ignoreUnknownProject))?.changes;
  const snapshot = new Survey(new Repository(checkout, project.name)).snapshot({
    ...settings,
    reports,
  });
  if (!snapshot) return ['off', 'a merge or a rebase is under way, or nothing is committed yet'];
  return snapshot.caveat
    ? ['off', snapshot.caveat]
    : ['ok', `changes here are compared with ${snapshot.target.name}`];
}

/** By the target as this clone last fetched it. */
function judgeLanding(checkout: Checkout, project: Project): Verdict {
  const clone = new Clone(checkout, project.name);
  const head = clone.commitAt('HEAD');
  const target = head && usualTarget(clone, branchOf(checkout), head);
  const settings = target ? committedSettings(clone, target.tip) : '';
  if (target && typeof settings !== 'string')
    return ['ok', `work lands on ${target.name} if it passes ${quoted(settings.check, 100)}`];
  return landingSettingsIn(membersOfProjectFile(project)).check
    ? ['off', `the check counts once ${PROJECT_FILE} is on ${target ? target.name : 'the target'}`]
    : ['off', '`agent-mail init --check "<command>"` sets it up'];
}

/** The wiring of the project's checkout, from this folder if that lies in it. */
async function wiringFindings(project: Project, endpoint?: Endpoint): Promise<Finding[]> {
  const { root } = project;
  const here = realPath('.');
  const folder = root && below(root, here) === undefined ? root : here;
  const checkout = findCheckout(folder);
  const gap = gapIn(project);
  const git = await finding('git', () =>
    checkout ? ['ok', [`version ${requireGit()}`, gap ?? []].flat().join('. ')] : ['problem', gap!],
  );
  if (!checkout) return gap ? [git] : [];
  const clients = new ClientChecks(checkout, folder, project);
  const findings = [
    git,
    await finding('command', () => judgeCommand(checkout.root)),
    await finding('settings', () => judgeSettings(project)),
    await finding('target', () => judgeTarget(checkout, project, endpoint)),
    await finding('landing', () => judgeLanding(checkout, project)),
    await finding('guard', () => judgeGuard(root ?? checkout.root)),
  ];
  const ofClients: Finding[] = [];
  for (const client of CLIENT_NAMES)
    ofClients.push(await finding(client, () => clients.judge(client)));
  if (ofClients.every(({ status }) => status === 'off')) {
    const detail = 'No client that is started here would load any. Run `agent-mail init`.';
    ofClients.push({ check: 'hooks', status: 'problem', detail });
  }
  const isOlder = project.isWired && !existsSync(join(checkout.root, PROJECT_FILE));
  if (isOlder && ofClients.some(({ status }) => status === 'problem')) {
    const detail =
      'This branch lacks the files that `init` wrote in another worktree. Commit them there, and merge that in.';
    findings.push({ check: 'branch', status: 'problem', detail });
  }
  return [...findings, ...ofClients];
}

export async function doctor(flags: SharedFlags): Promise<void> {
  const endpoint = findEndpoint(flags.url);
  const findings = [await finding('service', () => judgeService(endpoint))];
  const isUp = findings[0]!.status === 'ok';
  if (isUp) findings.push(await finding('access', () => judgeAccess(endpoint)));
  const canAsk = findings.every(({ status }) => status === 'ok');
  let project: Project | undefined;
  findings.push(
    await finding('project', () => {
      project = findProject('.', flags.project);
      return judgeProject(project, canAsk ? endpoint : undefined);
    }),
  );
  if (project) findings.push(...(await wiringFindings(project, canAsk ? endpoint : undefined)));

  const ok = findings.every(({ status }) => status !== 'problem');
  if (!ok) process.exitCode = isUp ? EXIT.refused : EXIT.unreachable;
  if (flags.json) return printJson({ ok, findings });
  const columns = {
    check: ({ check }: Finding) => check,
    status: ({ status }: Finding) => status,
    detail: ({ detail }: Finding) => detail,
  };
  print(table(findings, columns, ''));
}
