/** An agent that waits on a dialog is in the middle of its turn. */
export const IN_TURN = ['working', 'needs_person'];

export const isInTurn = (activity: string | null | undefined): boolean =>
  IN_TURN.includes(activity ?? '');

/** The `program` of a name that a person has started. */
export const PERSONS_PROGRAMS = { page: 'dashboard', command: 'command-line' };

export const isPerson = ({ program }: { program: string | null }): boolean =>
  Object.values(PERSONS_PROGRAMS).includes(program ?? '');
