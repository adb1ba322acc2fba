import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { readStdin } from '../system/read-text.js';

function askUnseen(question: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  process.stderr.write(question);
  lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  const typed: string[] = [];
  return new Promise<string>((resolve) => {
    // The lines of a paste come together, and none may be left for the shell to run.
    let timer: NodeJS.Timeout | undefined;
    lines.on('line', (line) => {
      typed.push(line);
      clearTimeout(timer);
      timer = setTimeout(() => lines.close(), 100);
    });
    lines.once('close', () => resolve([...typed, lines.line].join('\n')));
  }).finally(() => process.stderr.write('\n'));
}

/** A secret is never an argument, where the shell's history and `ps` would show it. */
export async function readSecret(question: string): Promise<string> {
  return (await (process.stdin.isTTY ? askUnseen(question) : readStdin())).trim();
}
