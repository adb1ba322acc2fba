// What follows our command in a hook's line. A committed line runs in sh, and in PowerShell 5.1, which has no `||`.
import { EXIT } from '../system/failure.js';

const MISSING = 'agent-mail could not be run, so edits are not checked against reservations.';
const SAYS_SO = `echo '${JSON.stringify({
  systemMessage: MISSING,
  hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: MISSING },
})}'`;

export const ENDINGS = {
  /** Some clients deny the tool when a hook fails, as it does for a teammate without agent-mail. */
  neverFails: '; exit 0',
  /** Tells the agent and its person at the start. Only for sh. */
  orSaysSo: ` || ${SAYS_SO}`,
  /**
   * As `orSaysSo`, for a line that PowerShell may run too. PowerShell stops at the first `exit`, with the
   * command's status. In sh that `exit` ends only a subshell, so sh goes on and prints the message if the
   * command failed.
   */
  orSaysSoAnywhere: `; $(exit $((!$?))); eval 'case $? in 1) exit 0; esac'; ${SAYS_SO}`,
  /** Only a wake may exit 2: a failure that did would wake the agent without end. Each shell has the code in one of these variables. */
  wakes: `; exit $((2 * !($LASTEXITCODE + $? - ${EXIT.wake})))`,
};

const WAKES_IN_1_1_0 = '; test $? != 75 || exit 2';

/** `init` must know these as its own, to replace or remove them. */
export const ALL_ENDINGS = [...Object.values(ENDINGS), WAKES_IN_1_1_0];
