import { Argument, type Command } from 'commander';
import {
  flagOf,
  SETTING_HELP,
  type SettingName,
  variableOf,
} from '../../protocol/setting-names.js';
import { CLIENT_NAMES, type ClientName } from '../clients/clients.js';
import { withExamples } from './context.js';

function withSettingFlags(command: Command): Command {
  for (const name of Object.keys(SETTING_HELP) as SettingName[]) {
    const value = name === 'allowAnonymous' ? '[true|false]' : '<value>';
    command.option(`${flagOf(name)} ${value}`, `${SETTING_HELP[name]}; or ${variableOf(name)}`);
  }
  return command.configureHelp({ showGlobalOptions: false });
}

function addRunning(program: Command): void {
  withExamples(
    withSettingFlags(program.command('up')),
    'agent-mail up',
    'agent-mail up --port 4000',
  )
    .description('run the service in the background, and again after a crash or a reboot')
    .action(async (_flags, command: Command) =>
      (await import('./up.js')).up(command.optsWithGlobals()),
    );
  withExamples(program.command('down'), 'agent-mail down')
    .description('stop it, until the next up')
    .action(async () => (await import('./up.js')).down(program.opts()));
  withExamples(program.command('status'), 'agent-mail status')
    .description('say where the service runs, on which database and version')
    .action(async () => (await import('./status.js')).status(program.opts()));
  withExamples(
    withSettingFlags(program.command('serve')),
    'agent-mail serve',
    'agent-mail serve --database-url postgres://db/mail',
  )
    .description('run the service in the foreground')
    .action(async (flags: Record<string, string>) =>
      (await import('../../api/serve.js')).serve(flags),
    );
}

export function addSetupCommands(program: Command): void {
  addRunning(program);
  withExamples(
    program.command('init'),
    'agent-mail init claude codex',
    'agent-mail init --check "npm ci && npm test"',
    'agent-mail init --user',
    'agent-mail init --dry-run',
    'agent-mail init cursor --remove',
  )
    .description('wire this repository up: MCP entry, hooks, skill and git guard')
    .addArgument(
      new Argument('[clients...]', 'by default those wired up, else those found').choices(
        CLIENT_NAMES,
      ),
    )
    .option('--check <command>', 'what must pass before work lands on the target')
    .option('--user', 'install for you instead, to act in any checkout that is wired up')
    .option('--no-allow-tools', "leave each of agent-mail's tools to ask permission")
    .option('--dry-run', 'say what would change, and change nothing')
    .option('--remove', "take out agent-mail's entries")
    .action(async (clients: ClientName[], _flags, command: Command) =>
      (await import('../setup/init.js')).init(clients, command.optsWithGlobals()),
    );
  withExamples(program.command('doctor'), 'agent-mail doctor')
    .description('try the wiring from this folder, and say what works')
    .action(async () => (await import('../setup/doctor/doctor.js')).doctor(program.opts()));
}

/** The commands that coding tools and git run, once `init` has told them to. */
export function addWiredCommands(program: Command): void {
  withExamples(program.command('mcp'), 'agent-mail mcp --brief --as reviewer')
    .description('offer the MCP tools over stdio, with the project filled in')
    .option('--brief', 'short tools, whose answers are short text')
    .action(async (_flags, command: Command) =>
      (await import('./stdio-tools.js')).serveTools(command.optsWithGlobals()),
    );
  withExamples(program.command('hook'), 'agent-mail hook claude < event.json')
    .description("answer one hook event, read from stdin, in a client's format")
    .argument('<client>', CLIENT_NAMES.join(', '))
    .option('--user', 'act only in a checkout that is wired up')
    .option('--allow-tools', 'let our MCP tools run unasked, except force_release_files')
    .action(async (client: string, _flags, command: Command) =>
      (await import('../hooks/run-hook.js')).runHook(client, command.optsWithGlobals()),
    );
  withExamples(program.command('wake'), 'agent-mail wake claude < event.json')
    .description("wait until mail is to wake the event's session, then exit 75")
    .argument('<client>', 'claude or opencode')
    .option('--user', 'act only in a checkout that is wired up')
    .action(async (client: string, flags: { user?: boolean }) =>
      (await import('../hooks/wake.js')).wake(client, flags),
    );
  withExamples(program.command('guard'), 'agent-mail guard')
    .description("for git's pre-commit: exit 1 if another agent holds a staged file")
    .action(async () => (await import('../guard/guard.js')).guard(program.opts()));
}
