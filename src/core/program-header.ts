import type { OperationDefinition } from './operation.js';

/** With it, a write also starts its agent, if that never has. Its value is the agent's `program`. */
export const PROGRAM_HEADER = 'agent-program';

/** Whether an operation heeds it: one in which an agent itself writes. */
export const takesProgram = (operation: OperationDefinition): boolean =>
  operation.access === 'write' && !operation.findsProject && !operation.isUnattended;
