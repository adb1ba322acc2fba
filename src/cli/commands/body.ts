import { fstatSync } from 'node:fs';
import { wrongUsage } from '../system/failure.js';
import { readStdin, readStdinWithin, readTextFile } from '../system/read-text.js';

/** Coding tools may give a command a stdin that they never write to or close. */
const IDLE_STDIN_MS = 500;

function readUnaskedStdin(): Promise<string> | string {
  if (process.stdin.isTTY) return '';
  return fstatSync(0).isSocket() ? readStdinWithin(IDLE_STDIN_MS) : readStdin();
}

/** A message's body: the argument, a file, or stdin, which `-` asks for outright. */
export async function readBody(argument?: string, file?: string): Promise<string | undefined> {
  if (argument !== undefined && file !== undefined)
    throw wrongUsage('The body was given twice.', 'Give it directly or with --body-file.');
  if (argument !== undefined && argument !== '-') return argument;
  const isAsked = (argument ?? file) === '-';
  const text =
    file !== undefined && !isAsked
      ? readTextFile(file)
      : await (isAsked ? readStdin() : readUnaskedStdin());
  return text.replaceAll('\r\n', '\n') || undefined;
}
