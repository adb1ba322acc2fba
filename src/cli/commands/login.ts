import type { Command } from 'commander';
import { findEndpoint, LOGIN_FILE, readLogins, writeLogins } from '../service-client/endpoint.js';
import { patientCalls } from '../service-client/patient-call.js';
import type { SharedFlags } from '../system/environment.js';
import { print } from '../system/terminal.js';
import { withExamples } from './context.js';
import { readSecret } from './read-secret.js';

async function login(flags: SharedFlags): Promise<void> {
  const { url } = findEndpoint(flags.url);
  const typed = await readSecret(`Token for ${url}: `);
  const token = typed.replace(/^Bearer\s+/i, '') || undefined;
  await patientCalls({ endpoint: { url, token } })('list_projects', {});
  writeLogins({ url, tokens: { ...readLogins().tokens, ...(token && { [url]: token }) } });
  print(`Logged in to ${url}. It is stored in ${LOGIN_FILE}.`);
}

function logout(flags: SharedFlags): void {
  const { url } = findEndpoint(flags.url);
  const logins = readLogins();
  delete logins.tokens[url];
  writeLogins({ ...logins, url: logins.url === url ? undefined : logins.url });
  print(`Logged out of ${url}.`);
}

export function addLoginCommands(program: Command): void {
  withExamples(
    program.command('login'),
    'agent-mail login --url https://mail.example.com',
    'agent-mail login < token.txt',
  )
    .description("store the service's address and a token for this user")
    .action(() => login(program.opts()));
  withExamples(program.command('logout'), 'agent-mail logout')
    .description('forget them')
    .action(() => logout(program.opts()));
}
