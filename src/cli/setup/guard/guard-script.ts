import { STOPPED } from '../../../wording/denials.js';
import type { Launcher } from '../../clients/part.js';
import { markedLines } from '../marked-lines.js';
import type { Placed } from '../plan.js';

export const GUARD_BEGINS = '# agent-mail: stop commits of files that another agent holds';

/** For sh. Only the guard's refusal stops the commit; a missing or broken install does not. */
export const guardCommands = ({ guard }: Launcher): string[] => [
  'said="agent-mail is not installed here, so the commit was not checked against reservations."',
  `if ${guard.test}; then said=$(${guard.command} guard 2>&1) || :; fi`,
  '[ -z "$said" ] || printf "%s\\n" "$said" >&2',
  `case $said in *"${STOPPED}"*) exit 1 ;; esac`,
];

/** The guard's lines in a shell script. A subshell keeps their variable from the rest of it. */
export const guardScript = (path: string, launcher?: Launcher): Placed => ({
  ...markedLines('guard', path, {
    begin: GUARD_BEGINS,
    blank: '#!/bin/sh\n',
    linesFor: (setup) => [
      '(',
      ...guardCommands(launcher ?? setup.launcher).map((line) => `  ${line}`),
      ') || exit 1',
    ],
  }),
  path,
  mode: 0o755,
});
