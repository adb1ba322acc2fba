/** What stands between an agent's name and the paths that it was refused. */
export const REFUSAL_WORDS = {
  reserve: 'could not reserve',
  claim: 'could not claim a task that needs',
  edit: 'was denied an edit of',
  commit: 'was denied a commit of',
};
