#!/usr/bin/env node
import { createRequire } from 'node:module';
import type * as Hook from './hooks/run-hook.js';

const words = process.argv.slice(2);
const [command, client] = words;

// Hooks and the guard hold up someone's work, so they skip the argument parser. A hook, which runs
// at every tool call, loads as the one file that the build makes of it.
if (command === 'hook' && words.length === 2 && !client!.startsWith('-')) {
  const { runHook } = createRequire(import.meta.url)('./hooks/run-hook.cjs') as typeof Hook;
  await runHook(client!);
} else if (command === 'guard' && words.length === 1) {
  await (await import('./guard.js')).guard({});
} else {
  await (await import('./program.js')).runProgram(words);
}
