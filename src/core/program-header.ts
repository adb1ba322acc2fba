/** With it, a write also starts its agent, if that never has. Its value is the agent's `program`. */
export const PROGRAM_HEADER = 'agent-program';
