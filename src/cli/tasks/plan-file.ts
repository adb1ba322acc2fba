import { CST, Lexer, parseDocument } from 'yaml';
import type { FieldOf } from '../../api/contract.js';
import { oneLine } from '../../common/plain-text.js';
import { operationNamed, takes } from '../service-client/known-operations.js';
import type { Input } from '../service-client/routes.js';
import { messageOf, wrongUsage } from '../system/failure.js';
import { readStdin, readTextFile } from '../system/read-text.js';

const SHAPE = 'A plan is one list of tasks, by itself or under `tasks`.';
const QUOTING =
  'In YAML, indent with spaces, and put quotes around a text that has ": " or " #", or begins with * or `.';

/** The line on which YAML takes a number, as in "issue #12", for the start of a comment. */
function lineWithLostNumber(text: string): number | undefined {
  let [line, isBegun, last] = [1, false, ''];
  for (const token of new Lexer().lex(text)) {
    if (isBegun && last !== CST.SCALAR && /^#\d/.test(token)) return line;
    isBegun = !/\n *$/.test(token) && (isBegun || /[!-\uffff]/.test(token));
    [line, last] = [line + token.split('\n').length - 1, token];
  }
  return undefined;
}

/** Values stay as they were typed, so that the subject 1.10 is no number. The service reads each field's kind. */
function parse(file: string, text: string): unknown {
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    logLevel: 'error',
  });
  const [error] = document.errors;
  if (error?.code === 'MULTIPLE_DOCS')
    throw wrongUsage(`${file} has several YAML documents.`, SHAPE);
  const line = error ? undefined : lineWithLostNumber(text);
  if (line)
    throw wrongUsage(
      `In line ${line} of ${file}, what follows # would be lost as a comment.`,
      QUOTING,
    );
  try {
    if (error) throw error;
    // An alias can make a cycle, which could not be sent.
    return JSON.parse(JSON.stringify(document.toJS()));
  } catch (fault) {
    throw wrongUsage(
      `${file} is neither JSON nor YAML: ${oneLine(messageOf(fault).split('\n')[0]!.replace(/:$/, '.'), 300)}`,
      QUOTING,
    );
  }
}

/** A path may have a comma, but hardly one that a space follows. */
const withListedPaths = (task: Input): Input =>
  typeof task?.paths === 'string'
    ? { ...task, paths: task.paths.split(/(?:, |，)(?![^{]*\})/) }
    : task;

/** The tasks of a plan in JSON or YAML; `-` is stdin. */
export async function readPlan(file: string): Promise<Input[]> {
  const text = file === '-' ? await readStdin() : readTextFile(file);
  const plan = parse(file, text.replace(/\r\n?/g, '\n'));
  const { tasks, ...beside } = Array.isArray(plan)
    ? { tasks: plan }
    : ({ ...(plan as object) } as Input);
  if (!Array.isArray(tasks) || tasks.length === 0) throw wrongUsage(`${file} has no tasks.`, SHAPE);
  const stray = Object.keys(beside).find((name) =>
    takes(operationNamed('create_task'), name as FieldOf),
  );
  if (stray)
    throw wrongUsage(
      `${file} has ${stray} beside its tasks, where it would not count.`,
      'Give it in each task.',
    );
  return (tasks as Input[]).map(withListedPaths);
}
