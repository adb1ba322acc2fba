import { counted } from '../../common/plain-text.js';
import { alsoRedacted } from '../../protocol/redacted-words.js';
import type { Input } from '../service-client/routes.js';
import { wrongUsage } from '../system/failure.js';
import { readSecret } from './read-secret.js';
import type { RouteCommand } from './route-command.js';

async function textFromStdin({ message_id }: Input): Promise<Input> {
  if (message_id !== undefined) return {};
  const text = await readSecret('Text to redact: ');
  if (text !== '') return { text };
  throw wrongUsage('No text came on stdin.', 'Pipe it in, or give --message-id.');
}

export const UNDO_COMMANDS: RouteCommand[] = [
  {
    name: 'redact',
    operation: 'redact_text',
    summary: 'take a secret, read from stdin, or a message out of all that the project stores',
    omit: ['text'],
    more: textFromStdin,
    examples: [
      'agent-mail redact --reason "A pasted key" < key.txt',
      'agent-mail redact --message-id 42 --reason "A customer\'s data"',
    ],
    progress: 'Redacting',
    view: ({ events, also }) =>
      events > 0
        ? `Redacted in ${counted(events, 'event')}.${alsoRedacted(also)} Earlier exports, backups and whoever read it still have it, so change any secret.`
        : 'No event of this project has it.',
  },
  {
    name: 'rename',
    operation: 'rename_project',
    summary: 'give the project a new name; it still answers to those that it does not forget',
    positional: ['name'],
    examples: [
      'agent-mail rename github.com/acme/store --project github.com/acme/shop',
      'agent-mail rename github.com/acme/store --forget /work/old-clone',
    ],
    view: ({ name, other_names }) =>
      [`The project is ${name}.`, ...other_names.map((each) => `It also answers to ${each}`)].join(
        '\n',
      ),
  },
  {
    name: 'delete',
    operation: 'delete_project',
    summary: 'delete all of the project, with its tokens',
    examples: ['agent-mail delete --project /work/stray --confirm /work/stray'],
    progress: 'Deleting',
    view: ({ name, events }) => `Deleted ${name}, with its ${counted(events, 'event')}.`,
  },
  {
    name: 'retire',
    operation: 'retire_agents',
    summary: 'take names that are not active off the lists',
    positional: ['names'],
    examples: ['agent-mail retire fronted old-worker --as backend'],
    view: ({ retired }) => `Retired ${retired.join(', ')}.`,
  },
];
