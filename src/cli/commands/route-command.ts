import { type Command, Option } from 'commander';
import type { AnswerOf, FieldOf, OperationName } from '../../api/contract.js';
import { definedOf } from '../../common/collections.js';
import type { Warning } from '../../core/shapes.js';
import { placeIn } from '../checkout/place.js';
import type { Context } from '../service-client/call.js';
import {
  fieldsOf,
  type KnownOperation,
  operationNamed,
  requires,
  takes,
} from '../service-client/known-operations.js';
import type { Input } from '../service-client/routes.js';
import { refusalFor } from '../session/identity.rules.js';
import type { SharedFlags } from '../system/environment.js';
import { EXIT, Failure, wrongUsage } from '../system/failure.js';
import { print, printJson, warn } from '../system/terminal.js';
import { callFromCheckout } from '../tasks/call-from-checkout.js';
import { readBody } from './body.js';
import { acting, actorsAround, contextFor, startingNewName, withExamples } from './context.js';
import { argumentFor, optionFor } from './fields.js';
import { withServiceProgress } from './service-progress.js';
import { withProjectPaths } from './typed-paths.js';
import { withProgress } from './views/progress.js';

interface CommandFor<Name extends OperationName> {
  name: string;
  operation: Name;
  summary: string;
  /** The fields that are arguments, in order. The others are flags. */
  positional?: FieldOf<Name>[];
  /** Fields that it does not offer. */
  omit?: FieldOf<Name>[];
  /** A last argument that is no field, with its help. `more` gets it. */
  argument?: [name: string, help: string];
  /** Fields that come neither as a flag nor as an argument. */
  more?: (typed: Input, argument: string) => Promise<Input>;
  examples: string[];
  /** What the progress line says, for work that may be long. */
  progress?: string;
  view: (answer: AnswerOf<Name>, context: Context) => string | Promise<string>;
  /** Whether an answer, though no refusal, is a "no" to a script. */
  fails?: (answer: AnswerOf<Name>) => boolean;
}

/** A command that is one operation. Its flags and their help come from the operation's input. */
export type RouteCommand = { [Name in OperationName]: CommandFor<Name> }[OperationName];

type Flags = SharedFlags & { bodyFile?: string; shared?: boolean; exclusive?: boolean } & Record<
    string,
    unknown
  >;

interface Answer {
  warnings?: Warning[];
  timed_out?: boolean;
}

const FILLED_IN: FieldOf[] = ['project_path', 'exclusive', 'files'];

/** Adds a flag for each field, and gives them by field. */
export function addFieldFlags(
  command: Command,
  operation: KnownOperation,
  except: FieldOf[] = [],
): Map<FieldOf, Option> {
  const options = new Map<FieldOf, Option>();
  for (const [field, schema] of fieldsOf(operation)) {
    if (field === operation.actor || [...FILLED_IN, ...except].includes(field)) continue;
    const isRequired = requires(operation, field) && field !== 'body_md';
    options.set(field, optionFor(field, schema).makeOptionMandatory(isRequired));
    command.addOption(options.get(field)!);
  }
  if (takes(operation, 'exclusive'))
    command.option('--shared', 'A shared reservation, which conflicts only with exclusive ones.');
  if (operation.name === 'update_task')
    command.addOption(new Option('--exclusive', 'The reverse of --shared.').conflicts('shared'));
  if (takes(operation, 'body_md'))
    command.option('--body-file <file>', 'Take the body from a file; - is stdin.');
  return options;
}

export const valuesOf = (options: Map<FieldOf, Option>, flags: Record<string, unknown>): Input =>
  Object.fromEntries([...options].map(([field, option]) => [field, flags[option.attributeName()]]));

/** Adds what the command line knows or reads: the agent, the body, paths from the root. */
async function complete(
  operation: KnownOperation,
  context: Context,
  typed: Input,
  flags: Flags,
): Promise<Input> {
  const { actor } = operation;
  const input = context.project ? withProjectPaths(operation, context.project, '.', typed) : typed;
  if (flags.shared ?? flags.exclusive) input.exclusive = !flags.shared;
  if (takes(operation, 'body_md')) {
    input.body_md = await readBody(input.body_md as string | undefined, flags.bodyFile);
    if (input.body_md === undefined && requires(operation, 'body_md'))
      throw wrongUsage('The body is missing.', 'Give it as an argument, --body-file or stdin.');
  }
  const { name, actor: caller } = actor ? await acting(context, actorsAround(context), flags) : {};
  if (operation.name === 'start_session') {
    input.session_id ??= caller?.id;
    if (input.repo !== undefined)
      input.project_path = context.project?.root ?? context.project?.name;
    const { checkout_id, ...names } = placeIn(context.project!);
    const isHere = input.host === undefined && input.checkout === undefined;
    Object.assign(input, { ...names, ...(isHere && { checkout_id }), ...definedOf(input) });
  }
  const refusal = caller && name && refusalFor(caller, name, operation.name, input);
  if (refusal) throw new Failure(EXIT.refused, refusal);
  if (actor) {
    input[actor] = name;
    if (input[actor] === undefined && requires(operation, actor))
      throw wrongUsage(
        'No agent is named.',
        'Give --as <name> or set AGENT_MAIL_AGENT; `agent-mail start` makes one.',
      );
  }
  return definedOf(input);
}

async function run(
  spec: RouteCommand,
  typed: Input,
  flags: Flags,
  argument: string,
): Promise<void> {
  const operation = operationNamed(spec.operation);
  const context = await contextFor(operation, flags);
  const input = await complete(
    operation,
    context,
    { ...typed, ...(await spec.more?.(typed, argument)) },
    flags,
  );
  const send = (): Promise<Answer> => callFromCheckout<Answer>(context, operation, input);
  let work =
    operation.actor && operation.name !== 'end_session'
      ? startingNewName(context, flags, send)
      : send();
  if (spec.progress) work = withServiceProgress(context.endpoint, spec.progress, work);
  else if (input.wait && process.stderr.isTTY) work = withProgress(() => 'Waiting', work);
  const answer = await work;
  if (spec.fails?.(answer as never)) process.exitCode = EXIT.refused;
  if (flags.json) return printJson(answer);
  print(await spec.view(answer as never, context));
  for (const { detail } of answer.warnings ?? []) warn(detail);
  if (answer.timed_out && !answer.warnings) warn('The wait timed out.');
}

export function addRouteCommand(parent: Command, spec: RouteCommand): void {
  const { positional = [], omit = [] }: Partial<Record<'positional' | 'omit', FieldOf[]>> = spec;
  const operation = operationNamed(spec.operation);
  const { properties } = operation.input;
  const command = parent.command(spec.name).description(spec.summary);
  for (const field of positional) {
    const isRequired =
      field === 'message_ids' || (requires(operation, field) && field !== 'body_md');
    command.addArgument(argumentFor(field, properties[field]!, isRequired));
  }
  if (spec.argument) command.argument(...spec.argument);
  // A body that begins with a hyphen, as a list does, needs its flag.
  const flagless = [...positional.filter((field) => field !== 'body_md'), ...omit];
  const options = addFieldFlags(command, operation, flagless);
  withExamples(command, ...spec.examples).action(() => {
    const flags = command.optsWithGlobals<Flags>();
    const typed = valuesOf(options, flags);
    positional.forEach((field, at) => {
      const value: unknown = command.processedArgs[at];
      // No paths at all means every reservation, whereas an empty list is refused.
      if (value === undefined || (Array.isArray(value) && value.length === 0)) return;
      if (typed[field] !== undefined) throw wrongUsage('The body was given twice.');
      typed[field] = value;
    });
    return run(spec, typed, flags, command.processedArgs.at(-1) as string);
  });
}
