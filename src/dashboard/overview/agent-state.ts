import type { Agent } from '../../agents/agents.answers.js';
import { stateOfAgent as briefly } from '../../wording/agent-state.js';

/** A person may not know that one which is wakeable is at its prompt. */
export const stateOf = ({ status, activity }: Agent): string =>
  activity === 'wakeable'
    ? `${briefly({ status, activity: 'at_prompt' })}, wakes for mail`
    : briefly({ status, activity });
