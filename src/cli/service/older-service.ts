import type { FieldOf } from '../../api/contract.js';
import type { ProblemBody } from '../../protocol/problem.js';
import type { Warning } from '../../core/shapes.js';
import { VERSION } from '../../protocol/version.js';
import { Refusal } from '../failure.js';
import { operationNamed, type Input, type KnownOperation } from './known-operations.js';

/** Fields that clients add by themselves, and without which a call still does what was asked. */
const DISPENSABLE: FieldOf[] = ['host', 'checkout', 'branch', 'files', 'live', 'limit'];

/** Members that the first release's answers lack. */
const LATER_MEMBERS: Partial<Record<KnownOperation['name'], object>> = {
  start_session: { pinned: [], tasks: [] },
  get_thread_summary: { open_questions: [] },
};

const UPGRADE = 'Upgrade it: whoever runs it restarts it with this release, on the same database.';

export const olderService = (version?: string): Warning => ({
  code: 'service_older',
  detail: `The service${version ? `, version ${version},` : ''} is older than this agent-mail ${VERSION}. Mail and reservations work, but not what came later, such as tasks, the queue and warnings of conflicts. ${UPGRADE}`,
});

/** The service lacks a route or fields that this client has. */
export class NotInService extends Refusal {
  constructor(
    problem: ProblemBody,
    what: string,
    readonly fields: FieldOf[] = [],
  ) {
    const detail = `The service is older than this agent-mail ${VERSION}, and has no ${what}.`;
    super({ ...problem, detail, hint: UPGRADE, next: undefined });
  }
}

/** For a `catch`, where a call may be left out. */
export function ignoreNotInService(error: unknown): undefined {
  if (!(error instanceof NotInService)) throw error;
}

/** A refusal that is due to the service's age says so. */
export function refusalOf(operation: KnownOperation, problem: ProblemBody): Refusal {
  if (problem.code === 'unknown_route' && operation.name !== 'get_health')
    return new NotInService(problem, operation.name);
  const fields = (problem.errors ?? [])
    .filter(({ field, detail }) => detail.startsWith(`${field} is not a known field`))
    .map(({ field }) => field as FieldOf)
    .filter((field) => Object.hasOwn(operationNamed(operation.name).input.properties, field));
  return fields.length > 0
    ? new NotInService(problem, `${fields.join(' or ')} in ${operation.name}`, fields)
    : new Refusal(problem);
}

/** Makes a call, and again without what an older service lacks, if it can do without. */
export async function keepingToService<Answer>(
  { name }: KnownOperation,
  input: Input,
  call: (input: Input) => Promise<Answer>,
): Promise<Answer> {
  const answer = await call(input).catch(async (error: unknown) => {
    const fields = error instanceof NotInService ? error.fields : [];
    const canGo = (field: FieldOf): boolean =>
      DISPENSABLE.includes(field) || input[field] === false;
    if (fields.length === 0 || !fields.every(canGo)) throw error;
    const rest = Object.entries(input).filter(([field]) => !fields.includes(field as FieldOf));
    const second = (await call(Object.fromEntries(rest))) as Answer & { warnings?: Warning[] };
    // Once a session is enough.
    if (name !== 'start_session') return second;
    return { ...second, warnings: [...(second.warnings ?? []), olderService()] };
  });
  const missing = Object.entries(LATER_MEMBERS[name] ?? {}).filter(
    ([member]) => !(member in (answer as object)),
  );
  return missing.length > 0 ? { ...answer, ...Object.fromEntries(missing) } : answer;
}
