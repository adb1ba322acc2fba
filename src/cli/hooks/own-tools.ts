import { refusalFor } from '../identity/subagent-limits.js';
import { ASKS_FIRST, OPERATIONS, type KnownOperation } from '../service/known-operations.js';
import type { Reply } from './adapter.js';
import { textOf } from './tool-input.js';
import type { Visit } from './visit.js';

/** The operation that the event's tool is, if that is one of ours. */
export function ownToolOf({ client, event }: Visit): KnownOperation | undefined {
  const prefix = client.adapter.toolPrefixes.find((each) => event.tool.name.startsWith(each));
  if (prefix === undefined) return undefined;
  return OPERATIONS.find(({ name, tool }) => tool && prefix + name === event.tool.name);
}

/** Fills in the caller's name: one MCP server may serve several sessions, and all their subagents. */
export function beforeOwnTool(
  visit: Visit,
  { name: operation, actor: field }: KnownOperation,
): Reply {
  const { actor, event, allowsTools } = visit;
  const { input } = event.tool;
  const given = field && textOf(input[field]);
  const name = given ?? actor.notes.read()?.name ?? actor.session.read()?.name;
  const refusal = name && refusalFor(actor, name, operation, input);
  if (refusal) return { refusal: `agent-mail: ${refusal}` };
  return {
    input: field && name && !given ? { ...input, [field]: name } : undefined,
    allows: (allowsTools && operation !== ASKS_FIRST) || undefined,
  };
}
