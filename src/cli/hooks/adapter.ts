/** The points of a session at which a coding tool calls its hooks. */
export type Moment = 'start' | 'prompt' | 'edit' | 'afterTool' | 'compact' | 'stop' | 'end';

export type Payload = Record<string, unknown>;

/** A hook event, whichever tool sent it. */
export interface HookEvent {
  moment: Moment;
  sessionId: string;
  cwd: string;
  model?: string;
  isSubagent: boolean;
  /** Whether a hook has already kept this turn going. */
  wasKeptGoing: boolean;
  tool: { name: string; input: Payload; result: unknown };
}

/** How one coding client's hooks speak. */
export interface Adapter {
  /** The tool's name for each moment that it has. */
  events: Partial<Record<Moment, string>>;
  editTools: string[];
  editedPaths(toolInput: Payload): string[];
  /** The answer that denies an edit, keeps a stopping agent going, or else adds context. */
  answer(moment: Moment, text: string): object;
  /** The answer that shows the user a line. */
  notice?(text: string): object;
}

export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

export const textsAt = (payload: Payload, ...fields: string[]): string[] =>
  fields.flatMap((field) => textOf(payload[field]) ?? []);

/** Cursor gives an MCP tool's input as JSON text. */
function objectOf(value: unknown): Payload {
  try {
    return Object(typeof value === 'string' ? JSON.parse(value) : value) as Payload;
  } catch {
    return {};
  }
}

/** Undefined for an event that is none of our business. */
export function readEvent({ events }: Adapter, payload: Payload): HookEvent | undefined {
  const moment = (Object.keys(events) as Moment[]).find(
    (candidate) => events[candidate] === payload.hook_event_name,
  );
  if (!moment) return undefined;
  const [sessionId] = textsAt(payload, 'conversation_id', 'session_id');
  if (!sessionId) throw new Error('The hook event has no session id.');
  const folder = textOf(payload.cwd) ?? textOf([payload.workspace_roots].flat()[0]) ?? '.';
  return {
    moment,
    sessionId,
    // Cursor writes a Windows folder as /c:/work.
    cwd: folder.replace(/^\/(?=[a-z]:\/)/i, ''),
    model: textOf(payload.model),
    isSubagent: Boolean(payload.agent_id),
    wasKeptGoing: Boolean(payload.stop_hook_active ?? payload.loop_count),
    tool: {
      name: textOf(payload.tool_name) ?? '',
      input: objectOf(payload.tool_input),
      result: payload.tool_response ?? payload.tool_output,
    },
  };
}

/** Two answers that several clients took over from Claude Code. */
export const addContext = (
  hookEventName: string | undefined,
  additionalContext: string,
): object => ({
  hookSpecificOutput: { hookEventName, additionalContext },
});

export const showMessage = (systemMessage: string): object => ({ systemMessage });
