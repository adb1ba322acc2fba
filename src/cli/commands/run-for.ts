import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { messageOf } from '../system/failure.js';
import { warn } from '../system/terminal.js';

const SLOW_MS = 60_000;

/** Runs the person's command on something that holds peers' words, so none of that goes into the command line or the environment. */
export async function runFor(subject: object, command: string, name: string): Promise<void> {
  const slow = setTimeout(
    () => warn(`The command still runs for ${name}. What comes later waits for it.`),
    SLOW_MS,
  );
  try {
    const child = spawn(command, { shell: true, stdio: ['pipe', 'inherit', 'inherit'] });
    // The command need not read it.
    child.stdin.on('error', () => {}).end(`${JSON.stringify(subject)}\n`);
    const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
    if (code !== 0) throw new Error(signal ? `It got ${signal}.` : `It exited with ${code}.`);
  } catch (error) {
    warn(`The command failed for ${name}. ${messageOf(error)}`);
  }
  clearTimeout(slow);
}
