#!/usr/bin/env node
import { Command } from 'commander';
import { flagOf, SETTING_HELP, variableOf, type SettingName } from '../core/setting-names.js';

const program = new Command('agent-mail');
const serve = program.command('serve').description('run the service');
for (const name of Object.keys(SETTING_HELP) as SettingName[]) {
  const value = name === 'allowAnonymous' ? '[true|false]' : '<value>';
  serve.option(`${flagOf(name)} ${value}`, `${SETTING_HELP[name]}; or ${variableOf(name)}`);
}
serve.action(async (flags: Record<string, string>) =>
  (await import('../api/serve.js')).serve(flags),
);
await program.parseAsync();
