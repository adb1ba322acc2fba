import { readSettings } from '../checkout/settings.js';
import { type ClientName, CLIENTS } from '../clients/clients.js';
import type { Setup } from '../clients/part.js';
import { findEndpoint } from '../service-client/endpoint.js';
import { readHealth } from '../service-client/health.js';
import { ASKS_FIRST } from '../service-client/routes.js';
import { Failure, Refusal } from '../system/failure.js';
import { print, warn } from '../system/terminal.js';
import type { ClientPart } from './wiring.js';

/** The clients that would load no hooks in a subfolder. */
function needingRoot(parts: ClientPart[]): ClientName[] {
  const hooks = parts.filter(({ title }) => title === 'hooks');
  const covered = hooks.filter(({ onlyAtRoot }) => !onlyAtRoot).map(({ client }) => client);
  return hooks.map(({ client }) => client).filter((client) => !covered.includes(client));
}

function aboutWaking(clients: ClientName[], root: string | undefined): string {
  const woken = clients.filter((name) => CLIENTS[name].waking);
  const others = clients.filter((name) => !woken.includes(name));
  const state = readSettings({ root }).wake
    ? `Waking is on for ${woken.join(', ')}: pressing mail starts a turn in an idle session, which costs tokens. AGENT_MAIL_WAKE=false turns it off for you, and "wake": false in .agent-mail.json for all.`
    : 'Waking is turned off.';
  const lacking = `Mail cannot wake an idle session of ${others.join(', ')}.`;
  return ['', woken.length > 0 ? state : [], others.length > 0 ? lacking : []].flat().join('\n');
}

/** What `init` says after it has changed something. */
export function advise(
  clients: ClientName[],
  parts: ClientPart[],
  { launcher, isUser, allowsTools }: Setup,
  root: string | undefined,
): void {
  if (allowsTools)
    print(
      `\nagent-mail's own tools now run without asking, except ${ASKS_FIRST}. --no-allow-tools undoes that.`,
    );
  print(aboutWaking(clients, root));
  const steps = [
    isUser
      ? 'This acts only in checkouts that have .agent-mail.json. Run `agent-mail init` in a repository for that file and its guard.'
      : 'Commit these files and push them, so that other worktrees and clones have them. Run `agent-mail init` in each clone too.',
    ...clients.map((name) => CLIENTS[name].setupNote),
    ...needingRoot(parts).map(
      (name) =>
        `Started in a subfolder, ${name} loads none of this and is not protected. \`agent-mail init --user ${name}\` covers that.`,
    ),
    '`agent-mail doctor` tries it all.',
  ];
  print(['\nNext:', ...steps.map((step) => `- ${step}`)].join('\n'));
  if (!launcher.isPortable && !isUser)
    warn(
      'Our command is not on PATH, so these files name its path on this machine. Before you commit them, install it globally as the README says, and run init again.',
    );
}

/** The files protect nobody while no service answers. */
export async function checkService(givenUrl: string | undefined): Promise<void> {
  try {
    for (const { detail } of (await readHealth(findEndpoint(givenUrl))).warnings ?? [])
      warn(detail);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const remedy = error instanceof Refusal ? [] : [error.hint];
    warn([error.message, 'Until it works, no agent is protected.', ...remedy].join(' '));
  }
}
