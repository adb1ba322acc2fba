#!/usr/bin/env node
// CommonJS, because starting Node's loader of ES modules would add a third of Node's own start to each hook.
import type * as Program from './commands/program.js' with { 'resolution-mode': 'import' };
import type * as Guard from './guard/guard.js' with { 'resolution-mode': 'import' };
import type * as Hook from './hooks/run-hook.js' with { 'resolution-mode': 'import' };

if (!process.getBuiltinModule) {
  console.error(
    `agent-mail needs Node 20 from 20.19, 22 from 22.13, or any from 24.11. This is ${process.version}.`,
  );
  process.exit(1);
}
const { readFileSync } = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');
const { Script } = process.getBuiltinModule('node:vm');

/** Runs one of the build's bundles with its compiled code. V8 ignores that of another version. */
function loadBundle(filename: string): unknown {
  const cachedData = readFileSync(`${filename}.cache`);
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const load = (name: string): unknown =>
    name.startsWith('.')
      ? loadBundle(path.join(filename, '..', name))
      : process.getBuiltinModule(name);
  const bundle = { exports: {} };
  (script.runInThisContext() as (...given: unknown[]) => void)(
    bundle,
    load,
    path.dirname(filename),
  );
  return bundle.exports;
}

const bundled = (module: string): unknown => loadBundle(path.join(__dirname, `${module}.bundle`));

async function main(words: string[]): Promise<void> {
  const [command, client = '-', ...flags] = words;
  const [user, allowTools] = ['--user', '--allow-tools'].map((flag) => flags.includes(flag));
  // Hooks and the guard hold up someone's work, and `wake` stays in memory, so they skip the argument parser.
  if (
    command === 'hook' &&
    !client.startsWith('-') &&
    flags.length === Number(user) + Number(allowTools)
  ) {
    const { runHook } = bundled('hooks/run-hook') as typeof Hook;
    await runHook(client, { user, allowTools });
  } else if (command === 'wake' && !client.startsWith('-') && flags.length === Number(user)) {
    await (await import('./hooks/wake.js')).wake(client, { user });
  } else if (command === 'guard' && words.length === 1) {
    await (bundled('guard/guard') as typeof Guard).guard({});
  } else if (words.includes('serve') || words.includes('mcp')) {
    // These two load large packages, which are in no bundle.
    await (await import('./commands/program.js')).runProgram(words);
  } else {
    await (bundled('commands/program') as typeof Program).runProgram(words);
  }
}

void main(process.argv.slice(2));
