import { readFileSync } from 'node:fs';
import { run } from './processes.js';

export const GUIDE_COMMANDS = readFileSync('test/fixtures/user-guide.zh.txt', 'utf8').match(
  /^curl (?:.+\n)+/gm,
);

/** Runs the guide's curl commands, changed only in address and ids, and returns their answers. */
export async function runGuide(url) {
  const answers = [];
  let sent;
  for (const command of GUIDE_COMMANDS) {
    const typed = command
      .replace('123', sent?.id)
      .replace('THREAD_ID', sent?.thread_id)
      .replace('http://localhost:3847', url)
      .replace('curl', 'curl -sS --fail-with-body');
    const { code, stdout, stderr } = await run('bash', ['-c', typed]);
    if (code !== 0) throw new Error(`${typed}\n${stdout}${stderr}`);
    answers.push(JSON.parse(stdout));
    sent ??= answers.at(-1).message;
  }
  return answers;
}
