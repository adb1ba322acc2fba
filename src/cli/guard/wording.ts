/** The lines that `init` writes look for this, so no other program's failure can stop a commit. */
export const STOPPED = 'The commit was stopped';

/** Unstaging a file of a merge would drop the other side's work from it. */
export const adviceOnCommit = (isReplaying: boolean): string =>
  isReplaying
    ? 'Leave them staged, or the merge loses that work. Ask the holder for a handoff, wait (agent-mail reserve --wait <path>), or abort the merge.'
    : 'Unstage them (git restore --staged <path>), ask the holder for a handoff, or wait (agent-mail reserve --wait <path>).';
