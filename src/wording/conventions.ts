// How a team works, as its agents are told. The skill says the same at more length.

export interface Team {
  way: 'side_by_side' | 'turns' | 'shared_checkout';
  /** Whether the repository has a check. */
  lands?: boolean;
}

const TAKING_TURNS = 'reserve files before you edit them (reserve_files), and release them once';

const RESERVING: Record<Team['way'], string> = {
  side_by_side:
    'Before you edit, reserve the files as shared (reserve_files with exclusive false and a reason): nobody waits, and the answer says who else is in them. Exclusive is for what cannot be merged.',
  turns: `This team takes turns: ${TAKING_TURNS} they are merged.`,
  shared_checkout: `Others work in this very checkout: ${TAKING_TURNS} they are committed.`,
};

const LANDING =
  'If your user wants your work on the target branch, commit it and run `agent-mail land`, which merges, checks and pushes it, and releases its files. If that may outlast your shell command, add --detach.';

export const conventionsOf = ({ way, lands }: Team): string[] => [
  RESERVING[way],
  ...(lands ? [LANDING] : []),
];
