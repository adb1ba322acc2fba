import type { AnswerOf } from '../api/contract.js';
import { CLIENT_NAMES, type ClientName } from './clients/clients.js';
import type { SharedFlags } from './commands/context.js';
import { EXIT, Failure, ignoreUnknownProject } from './failure.js';
import { installedGuard } from './init/guard-hook.js';
import { findLauncher } from './init/launcher.js';
import { hasPart, partsOf, wiredClients } from './init/wiring.js';
import { table } from './output/table.js';
import { counted, print, printJson } from './output/text.js';
import { findEndpoint, type Endpoint } from './service/endpoint.js';
import { send } from './service/http.js';
import { operationNamed } from './service/known-operations.js';
import { patientCalls } from './service/patient-call.js';
import { findCheckout } from './workspace/checkout.js';
import { findProject } from './workspace/project.js';

const HEALTH_TIMEOUT_MS = 5000;

/** `off` is what was not set up, and need not be. */
type Verdict = [status: 'ok' | 'off' | 'problem', detail: string];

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
  const { version, database } = await send<AnswerOf<'get_health'>>(
    endpoint,
    operationNamed('get_health'),
    {},
    { timeoutMs: HEALTH_TIMEOUT_MS },
  );
  return ['ok', `${endpoint.url}, version ${version}, ${database} database`];
}

async function judgeAccess(endpoint: Endpoint): Promise<Verdict> {
  await patientCalls({ endpoint })('list_projects', {});
  return ['ok', endpoint.token ? 'the token is accepted' : 'no token is needed'];
}

async function judgeProject(flags: SharedFlags, endpoint?: Endpoint): Promise<Verdict> {
  const project = await findProject('.', flags.project);
  if (!project) return ['problem', 'This folder is not in a git checkout.'];
  if (!endpoint) return ['ok', project.name];
  const call = patientCalls({ endpoint, project });
  const answer = await call('list_agents', { status: 'active' }).catch(ignoreUnknownProject);
  const agents = answer
    ? counted(answer.agents.length, 'active agent')
    : 'no session has started yet';
  return ['ok', `${project.name}; ${agents}`];
}

function judgeCommand(root: string): Verdict {
  const { words, isPortable } = findLauncher(root);
  if (isPortable) return ['ok', `hooks run \`${words.join(' ')}\``];
  return ['problem', 'agent-mail is not on PATH. Install it with `npm install --global`.'];
}

function judgeGuard(root: string): Verdict {
  const hook = installedGuard(root);
  return hook ? ['ok', hook] : ['problem', 'No pre-commit hook runs it. Run `agent-mail init`.'];
}

function judgeClient(root: string, name: ClientName): Verdict {
  if (!wiredClients(root).includes(name)) return ['off', `\`agent-mail init ${name}\` wires it up`];
  const parts = partsOf([name]);
  const missing = parts.filter((part) => !hasPart(root, part));
  if (missing.length === 0) return ['ok', parts.map(({ title }) => title).join(', ')];
  const lacks = missing.map(({ title, file }) => `${title} in ${file}`).join(' and ');
  return ['problem', `Lacks its ${lacks}. Run \`agent-mail init ${name}\`.`];
}

export async function doctor(flags: SharedFlags): Promise<void> {
  const endpoint = findEndpoint(flags.url);
  const findings = [await finding('service', () => judgeService(endpoint))];
  const isUp = findings[0]!.status === 'ok';
  if (isUp) findings.push(await finding('access', () => judgeAccess(endpoint)));
  const canAsk = findings.every(({ status }) => status === 'ok');
  findings.push(await finding('project', () => judgeProject(flags, canAsk ? endpoint : undefined)));
  const root = findCheckout('.')?.root;
  if (root) {
    findings.push(await finding('command', () => judgeCommand(root)));
    findings.push(await finding('guard', () => judgeGuard(root)));
    for (const name of CLIENT_NAMES)
      findings.push(await finding(name, () => judgeClient(root, name)));
  }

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
