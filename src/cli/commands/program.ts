import { Command, CommanderError } from 'commander';
import { escapeControls } from '../../common/plain-text.js';
import type { Conflict } from '../../files/files.answers.js';
import { StartupError } from '../../protocol/problem.js';
import { DESCRIPTION, VERSION } from '../../protocol/version.js';
import { conflictLines } from '../../wording/denials.js';
import { withHyphenHint } from '../../wording/hints.js';
import { lines } from '../../wording/lines.js';
import type { SharedFlags } from '../system/environment.js';
import { EXIT, Failure, Refusal } from '../system/failure.js';
import { printJson, stderr, stdout, warn } from '../system/terminal.js';
import { LOG_COMMANDS, TOKEN_COMMANDS } from './admin-commands.js';
import { AGENT_COMMANDS } from './agent-commands.js';
import { ATTENTION } from './attention.js';
import { addBackupCommands } from './backup.js';
import { addChanges } from './changes.js';
import { addSharedFlags, withExamples } from './context.js';
import { completeWait } from './fields.js';
import { FILE_COMMANDS } from './file-commands.js';
import { addLanding } from './land.js';
import { addLoginCommands } from './login.js';
import { MAIL_COMMANDS } from './mail-commands.js';
import { addRouteCommand, type RouteCommand } from './route-command.js';
import { addSetupCommands, addWiredCommands } from './setup-commands.js';
import { TASK_COMMANDS } from './task-commands.js';
import { UNDO_COMMANDS } from './undo-commands.js';
import { addWatch } from './watch.js';

function addAll(parent: Command, commands: RouteCommand[]): void {
  for (const command of commands) addRouteCommand(parent, command);
}

function createProgram(): Command {
  const program = addSharedFlags(new Command('agent-mail'))
    .description(DESCRIPTION)
    .version(VERSION, '--version')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({
      writeOut: (text) => stdout().write(text),
      writeErr: (text) => stderr().write(text),
      outputError: (text, write) => write(escapeControls(withHyphenHint(text))),
    })
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride();
  addSetupCommands(program.commandsGroup('Setting up:'));
  addLoginCommands(program);
  addAll(program.commandsGroup('Agents:'), [ATTENTION, ...AGENT_COMMANDS]);
  addAll(program.commandsGroup('Mail:'), MAIL_COMMANDS);
  addAll(program.commandsGroup('Files:'), FILE_COMMANDS);
  addChanges(program);
  addAll(
    program
      .commandsGroup('Tasks:')
      .command('task')
      .description('create, plan, update, claim, finish and list tasks'),
    TASK_COMMANDS,
  );
  addLanding(program.commandsGroup('Landing:'));
  addWatch(program.commandsGroup('The log, and administration:'));
  addAll(program, LOG_COMMANDS);
  addBackupCommands(program);
  addAll(program.command('token').description('create, list and revoke tokens'), TOKEN_COMMANDS);
  addAll(program.commandsGroup('Undoing:'), UNDO_COMMANDS);
  addWiredCommands(program.commandsGroup('Run by coding tools and git:'));
  return withExamples(
    program.helpCommand(true),
    'agent-mail start --as backend',
    'agent-mail reserve src/auth/ --as backend --reason "Login page"',
    'agent-mail send --as backend --to frontend --subject "Login is ready"',
  );
}

/** Tells the user, and gives the exit code. */
function report(error: unknown, { json }: SharedFlags): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  if (error instanceof StartupError || (error instanceof Error && 'syscall' in error)) {
    const maySandbox = ['EPERM', 'EROFS'].includes((error as NodeJS.ErrnoException).code ?? '');
    warn(
      lines(error.message, maySandbox && 'If a sandbox forbids that, run this command outside it.'),
    );
    return EXIT.refused;
  }
  if (!(error instanceof Failure)) throw error;
  const problem = error instanceof Refusal ? error.problem : undefined;
  if (json && problem) printJson(problem);
  else {
    const conflicts = conflictLines((problem?.conflicts as Conflict[] | undefined) ?? []);
    warn([error.message, ...conflicts, error.hint].filter(Boolean).join('\n'));
  }
  return error.exitCode;
}

export async function runProgram(words: string[]): Promise<void> {
  const program = createProgram();
  try {
    await program.parseAsync(completeWait(words), { from: 'user' });
  } catch (error) {
    process.exitCode = report(error, program.opts());
  }
}
