import { counted } from '../../common/plain-text.js';
import { warn } from '../system/terminal.js';
import type { RouteCommand } from './route-command.js';
import { eventsView, tokensView, verifyView } from './views/project-views.js';

export const LOG_COMMANDS: RouteCommand[] = [
  {
    name: 'events',
    operation: 'list_events',
    summary: "read the project's log",
    examples: ['agent-mail events --after 100 --type message.sent'],
    view: eventsView,
  },
  {
    name: 'verify',
    operation: 'verify_project',
    summary: 'compare the read models with a replay of the log; exits 1 if they differ',
    examples: ['agent-mail verify'],
    progress: 'Verifying',
    view: verifyView,
    fails: ({ ok }) => !ok,
  },
  {
    name: 'rebuild',
    operation: 'rebuild_project',
    summary: 'replace the read models with a replay of the log',
    examples: ['agent-mail rebuild'],
    progress: 'Rebuilding',
    view: ({ events }) => `Replayed ${counted(events, 'event')}.`,
  },
];

export const TOKEN_COMMANDS: RouteCommand[] = [
  {
    name: 'create',
    operation: 'create_token',
    summary: 'make a token; --project binds it to one project',
    examples: ['agent-mail token create --project . --label "build server" --read-only'],
    view: ({ id, token }) => {
      warn(`Token ${id} is shown only this once.`);
      return token;
    },
  },
  {
    name: 'list',
    operation: 'list_tokens',
    summary: 'list the tokens, without their secrets',
    examples: ['agent-mail token list'],
    view: tokensView,
  },
  {
    name: 'revoke',
    operation: 'revoke_token',
    summary: 'revoke a token',
    positional: ['id'],
    examples: ['agent-mail token revoke 3'],
    view: ({ id }) => `Revoked token ${id}.`,
  },
];
