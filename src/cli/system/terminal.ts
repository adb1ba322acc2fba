import { escapeControls } from '../../common/plain-text.js';

/** As in `agent-mail watch | head`: the reader has all it wants. */
function leaveIfReaderLeft(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
}

/** A warning that nobody reads must not change the exit code. */
const ignore = (): void => {};

/** The streams, ready for a pipe that closes. Node makes each on first use, which a hook seldom has. */
export const stdout = (): NodeJS.WriteStream =>
  process.stdout.off('error', leaveIfReaderLeft).on('error', leaveIfReaderLeft);
export const stderr = (): NodeJS.WriteStream =>
  process.stderr.off('error', ignore).on('error', ignore);

export function print(text: string): void {
  if (text) stdout().write(`${escapeControls(text)}\n`);
}

export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2));

export function warn(text: string): void {
  stderr().write(`agent-mail: ${escapeControls(text)}\n`);
}
