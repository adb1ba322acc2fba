/** What the service's notices advise. It names nothing that a peer chose, so it can be shown as our own words. */
export const ADVICE = {
  conflict:
    'Carry on: whoever lands second resolves it. Write to the other only if the two designs cannot both stand.',
  stale: 'Fetch, and merge or rebase onto the target before you change more there.',
  unknown: 'Carry on. After a commit or a git fetch they can usually be compared.',
  overwrote: 'Its holder is told too. Take back only your own change, or agree on it by mail.',
  overwritten: 'If you share its checkout, read the file again before you edit it.',
  awaited:
    'Release it or hand it off when you can. While someone waits, it is not renewed for you.',
  granted: 'Release it if you no longer need it.',
  expired: 'If you are still working there, reserve again.',
  forced: 'Stop editing there, or reserve again.',
  offered:
    'Claim it when you are free: claim_task, or POST /api/tasks/claim with project_path and agent_name.',
  taskLost:
    'To go on with a task, claim it again: claim_task, or POST /api/tasks/claim with its task_id.',
  taskLeft:
    'Unless it comes back, give those that are only for it another to: update_task, or POST /api/tasks/update with task_id.',
  unreviewable:
    'Start another reviewer, or change its to or role: update_task, or POST /api/tasks/update with task_id.',
  stranded:
    'Its creator can reopen it with state open, or you can cancel these with state cancelled: finish_task, or POST /api/tasks/finish with task_id.',
  turnedBack:
    'Bring your branch up to the target, mend the fault, commit, and run agent-mail land again.',
  ackOwed: 'The mail is kept in case it comes back. Do not wait for that.',
};

export type Advice = keyof typeof ADVICE;

const SENTENCES = new Set(Object.values(ADVICE));

export const withAdvice = (facts: string, advice: Advice[]): string =>
  [facts, ...advice.map((each) => ADVICE[each])].filter(Boolean).join('\n\n');

/** The reverse of `withAdvice`. The facts may hold a peer's words. */
export function partsOfNotice(body: string): { facts: string; advice: string } {
  const paragraphs = body.split('\n\n');
  const end = paragraphs.findLastIndex((each) => !SENTENCES.has(each)) + 1;
  return { facts: paragraphs.slice(0, end).join('\n\n'), advice: paragraphs.slice(end).join(' ') };
}
