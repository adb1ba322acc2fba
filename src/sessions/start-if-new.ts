import { agentNamed } from '../agents/agents.lookups.js';
import { label } from '../core/field-kinds.js';
import { PROGRAM_HEADER } from '../core/program-header.js';
import { invalidField } from '../protocol/problem.js';
import type { Call } from '../store/call.js';
import { sessionStart } from './sessions.rules.js';

/** It is part of the write, so one that is refused leaves no agent behind. */
export function startIfNew(name: string, program: string): Call['prelude'] {
  const fault = label.fault(program);
  if (fault) throw invalidField(PROGRAM_HEADER, `${PROGRAM_HEADER} ${fault}.`, 'Shorten it.');
  return async (tx) => {
    const known = await tx.find(agentNamed(name));
    if (!known?.started_at) tx.record([sessionStart(known?.name ?? name, false, { program })]);
  };
}
