#!/usr/bin/env node
const [command, ...rest] = process.argv.slice(2);
const hasFlags = rest.some((word) => word.startsWith('-'));

// A hook runs at every tool call of every agent, so it does not wait for the argument parser.
if (command === 'hook' && rest.length === 1 && !hasFlags) {
  await (await import('./hooks/run-hook.js')).runHook(rest[0]!);
} else {
  await (await import('./program.js')).runProgram(process.argv.slice(2));
}
