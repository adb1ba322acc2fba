import type { FieldOf } from '../../api/contract.js';
import { hintOf, type Wording } from '../../protocol/next-step.js';
import type { ProblemBody, ProblemCode } from '../../protocol/problem.js';

/** Why something could not be done, in words for the person. */
export class CallFailure extends Error {
  constructor(
    readonly code: ProblemCode | 'unreachable' | 'name_of_agent' | 'done_before',
    detail: string,
    readonly hint?: string,
  ) {
    super(detail);
  }
}

export const asFailure = (error: unknown): CallFailure =>
  error instanceof CallFailure
    ? error
    : new CallFailure('unreachable', 'The service did not answer.', 'Check that it is running.');

/** For `.catch`: these refusals only mean that there is nothing. */
export const ignoring =
  (...codes: ProblemCode[]) =>
  (error: unknown): undefined => {
    if (!codes.some((code) => asFailure(error).code === code)) throw error;
  };

/** The steps, for a person who makes no calls. */
const STEPS: Partial<Wording> = {
  start_project: () => 'A project appears when its first agent starts.',
  start_agent: () => 'The overview lists the agents.',
  find_message: () => 'Search finds messages.',
  find_thread: () => 'Search finds threads by what was said in them.',
  find_task: () => 'Tasks lists them.',
  send_token: () => 'Sign in.',
  correct_fields: () => 'Correct that and try again.',
};

/** What the page calls each field that a person can get wrong. */
const LABELS: Partial<Record<FieldOf, string>> = {
  project_path: 'The project',
  agent_name: 'The name',
  sender_name: 'The name',
  name: 'The name',
  to: 'To',
  subject: 'The subject',
  body_md: 'The text',
  reason: 'The reason',
  role: 'The role',
  paths: 'Paths',
  after: 'After',
  query: 'The search',
  id: 'The thread in the address',
  state: 'The state in the address',
  at: 'The time',
  until: 'The time',
  before_id: 'The page in the address',
  after_id: 'The page in the address',
};

/** A field, a route or a setting, outside the quotation marks that hold the person's own text. */
const isForPrograms = (sentence: string): boolean =>
  /\w_\w|\/api\/|`/.test(sentence.replace(/"(?:[^"\\]|\\.)*"/g, ''));

function detailOf({ detail = '', errors = [] }: Partial<ProblemBody>): string {
  return errors.reduce((text, { field, detail: own }) => {
    const label = LABELS[field as FieldOf];
    if (!label || !own.startsWith(`${field} `)) return text;
    const rest = own.slice(field.length).replace(/^ entry (\d+)/, ', entry $1,');
    return text.replace(own, () => label + rest);
  }, detail);
}

export async function refusalOf(response: Response): Promise<CallFailure> {
  // A proxy in between may answer with anything.
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemBody>;
  const advice = hintOf(problem, STEPS)?.split(/(?<=[.?]) (?=[A-Z])/) ?? [];
  return new CallFailure(
    problem.code ?? 'unavailable',
    detailOf(problem) || `The service answered with status ${response.status}.`,
    advice.filter((sentence) => !isForPrograms(sentence)).join(' '),
  );
}
