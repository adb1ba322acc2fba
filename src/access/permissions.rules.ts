import { nameKey } from '../common/text.js';
import type { OperationDefinition, Principal } from '../core/operation.js';
import { fieldProblem, Problem, revocationOf } from '../protocol/problem.js';

type Guarded = Pick<OperationDefinition, 'access' | 'actor'>;

export function requireAccess({ access }: Guarded, { admin, readOnly }: Principal): void {
  if (access === 'admin' && !admin)
    throw new Problem('forbidden', 'Only the admin token may do this.', {
      hint: 'Use the value of AGENT_MAIL_ADMIN_TOKEN.',
    });
  if (access === 'write' && readOnly)
    throw new Problem('forbidden', 'This token is read-only.', {
      hint: 'Ask the admin for one that may write.',
    });
}

const mayActAs = ({ agentName }: Principal, actor: string): boolean =>
  agentName === undefined || nameKey(agentName) === nameKey(actor);

export function requireOwnName(
  { access, actor: field }: Guarded,
  principal: Principal,
  actor: string | undefined,
): void {
  if (access !== 'write' || actor === undefined || mayActAs(principal, actor)) return;
  throw fieldProblem(
    'forbidden',
    field!,
    `This token may write only as ${principal.agentName}.`,
    `Use ${principal.agentName} as ${field}.`,
  );
}

/** Looking at an agent's mail on its behalf must not make it look alive. */
export function countsAsPresence(principal: Principal, actor: string, onBehalf: boolean): boolean {
  return !onBehalf && !principal.readOnly && mayActAs(principal, actor);
}

export function requireStillAuthorized(signal: AbortSignal): void {
  const revoked = revocationOf(signal);
  if (revoked) throw revoked;
}
