import { evolve, NEW_SESSION } from '../../src/cli/session/session.state.js';

const opened = (more) => ({ type: 'dialog-opened', children: [], ...more });
const hooked = (moment, more) => ({ type: 'hooked', moment, ...more });
const helper = { subagent: 'helper' };

it.each([
  [
    'outlasts a tool that ran beside it',
    [opened({ tool: 'shell' }), hooked('afterTool', { tool: 'read' })],
    1,
  ],
  ['ends with the next hook', [opened(), hooked('afterTool')], 0],
  ["outlasts a subagent's hook", [opened(), hooked('afterTool', helper)], 1],
  [
    'that may be anyone’s does not',
    [opened({ hasUnknownOwner: true }), hooked('afterTool', helper)],
    0,
  ],
  [
    "of a subagent outlasts its parent's stop",
    [opened(helper), hooked('stop'), hooked('prompt', { isAutomatic: true })],
    1,
  ],
  ['ends with a prompt that was typed', [opened(helper), opened(), hooked('prompt')], 0],
  ['ends when its client says so', [opened(), opened(helper), { type: 'dialog-closed' }], 1],
])('a dialog %s', (_, events, count) => {
  expect(
    events.reduce((state, event, at) => evolve(state, event, at), NEW_SESSION).dialogs,
  ).toHaveLength(count);
});
