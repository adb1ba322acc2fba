// The log marks a task's report only by the subject that finishing gave it.

/** What a report can say. */
export const REPORT_ENDINGS = {
  done: 'is done',
  failed: 'has failed',
  cancelled: 'is cancelled',
  open: 'is open again',
  approve: 'approves',
  request_changes: 'asks for changes',
};

export const REPORT_SUBJECT = new RegExp(
  `^Task (\\d{1,15}) (?:${Object.values(REPORT_ENDINGS).join('|')}): `,
);
