const ACTIVITY_WORDS = { working: 'working', at_prompt: 'at prompt', wakeable: 'wakeable' };

interface State {
  status: string;
  activity?: keyof typeof ACTIVITY_WORDS;
}

/** An agent's status, and what it is doing if its session says so. */
export const stateOf = ({ status, activity }: State): string =>
  activity ? `${status}, ${ACTIVITY_WORDS[activity]}` : status;
