#!/usr/bin/env node
import { createRequire } from 'node:module';
import type * as Hook from './hooks/run-hook.js';

const words = process.argv.slice(2);
const [command, client] = words;

// A hook runs at every tool call of every agent, so it skips the argument parser and loads as the
// one file that the build makes of it.
if (command === 'hook' && words.length === 2 && !client!.startsWith('-')) {
  const { runHook } = createRequire(import.meta.url)('./hooks/run-hook.cjs') as typeof Hook;
  await runHook(client!);
} else {
  await (await import('./program.js')).runProgram(words);
}
