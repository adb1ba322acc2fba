import { parseDocument } from 'yaml';
import { oneLine } from '../../common/plain-text.js';
import type { Input } from '../service-client/routes.js';
import { messageOf, wrongUsage } from '../system/failure.js';
import { readStdin, readTextFile } from '../system/read-text.js';

const SHAPE = 'A plan is a list of tasks, or has one under `tasks`.';

/** The tasks of a plan in JSON or YAML; `-` is stdin. */
export async function readPlan(file: string): Promise<Input[]> {
  const text = file === '-' ? await readStdin() : readTextFile(file);
  // Values stay as they were typed, so that the subject 1.10 is no number. The service reads each field's kind.
  const options = { schema: 'failsafe', merge: true, logLevel: 'error' } as const;
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    ...options,
    customTags: ['null'],
  });
  let plan: unknown;
  try {
    if (document.errors[0]) throw document.errors[0];
    plan = document.toJS();
  } catch (error) {
    throw wrongUsage(
      `${file} is neither JSON nor YAML: ${oneLine(messageOf(error).split('\n')[0]!.replace(/:$/, '.'), 300)}`,
      'In YAML, indent with spaces, and put quotes around a text that has ": " or begins with * or `.',
    );
  }
  const tasks = Array.isArray(plan) ? plan : (plan as { tasks?: unknown } | null)?.tasks;
  if (!Array.isArray(tasks) || tasks.length === 0) throw wrongUsage(`${file} has no tasks.`, SHAPE);
  return tasks as Input[];
}
