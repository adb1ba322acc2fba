import { oneLine } from '../../common/plain-text.js';
import { LIMITS } from '../../protocol/limits.js';
import { onThisDisk } from '../system/disk.js';
import { objectOf, type Payload, textOf, textsAt } from './tool-input.js';

/** The points of a session at which a coding tool calls its hooks. */
export type Moment =
  | 'start'
  | 'subagent'
  | 'prompt'
  | 'beforeTool'
  | 'afterTool'
  | 'toolFailed'
  | 'permitting'
  | 'asking'
  | 'answered'
  | 'compact'
  | 'stop'
  | 'end';

/** A hook event, whichever tool sent it. */
export interface HookEvent {
  moment: Moment;
  /** For a subagent, that of its parent. */
  sessionId: string;
  subagentId?: string;
  cwd: string;
  model?: string;
  /** Whether /clear caused this start or end. */
  isClear: boolean;
  /** Whether this start follows a compaction, which may come in the middle of a turn. */
  isCompaction: boolean;
  prompt: string;
  /** Whether the client made this prompt itself, as Claude Code does to tell of background work. */
  isAutomatic: boolean;
  /** Whether a hook has already kept this turn going. */
  wasKeptGoing: boolean;
  tool: { name: string; input: Payload; result: unknown };
}

/** What a hook has to say, whichever tool asked. */
export interface Reply {
  /** For the agent. */
  context?: string;
  /** For the agent too: it denies a tool call, or keeps a stopping agent going. */
  refusal?: string;
  /** For the person. */
  notice?: string;
  /** The whole input, to run the tool with instead. */
  input?: Payload;
  /** Whether the tool may run without asking. */
  allows?: boolean;
}

/** How one coding client's hooks speak. */
export interface Adapter {
  /** The tool's name for each moment that it has. */
  events: Partial<Record<Moment, string>>;
  /** Set if its event for `asking` also tells of other things: the kinds that are a dialog. */
  dialogKinds?: string[];
  /** The moments at which `context` reaches the agent. */
  takesContext: Moment[];
  editTools: string[];
  shellTools: string[];
  /** Its own tools that write none of the project's files. After any other, the watcher looks at what has changed. */
  readTools: string[];
  /** What it puts before the names of our MCP tools. */
  toolPrefixes: string[];
  /** The tool that runs a subagent, where the subagent's own events do not tell. */
  delegatingTool?: string;
  /** Set if a hook cannot tell /clear from an exit, except that the client's process goes on. */
  clearsByEnding?: true;
  dropsContextAfterClear?: true;
  /** Set if it runs the hooks of the start and of the first prompt at the same time. */
  startsBesidePrompt?: true;
  /** The lines to print. Members that are undefined are left out, and so is a line with none. */
  answer(moment: Moment, reply: Reply): object[];
}

/** As the service takes it. If it refused, nothing would be checked. */
const labelOf = (value: unknown): string | undefined =>
  oneLine(textOf(value)?.toWellFormed() ?? '', LIMITS.labelCharacters) || undefined;

/** Undefined for an event that is none of our business. */
export function readEvent(
  { events, dialogKinds }: Adapter,
  payload: Payload,
): HookEvent | undefined {
  const [name] = textsAt(payload, 'hook_event_name', 'hookEventName', 'hookName');
  const moment = (Object.keys(events) as Moment[]).find((candidate) => events[candidate] === name);
  if (!moment) return undefined;
  if (
    moment === 'asking' &&
    dialogKinds?.includes(textOf(payload.notification_type) ?? '') === false
  )
    return undefined;
  const [sessionId] = textsAt(
    payload,
    'parent_agent_id',
    'conversation_id',
    'session_id',
    'sessionId',
  );
  if (!sessionId) throw new Error('The hook event has no session id.');
  const folder = textOf(payload.cwd) ?? textOf([payload.workspace_roots].flat()[0]) ?? '.';
  const prompt = textOf(payload.prompt) ?? '';
  return {
    moment,
    sessionId,
    subagentId: labelOf(payload.agent_id),
    // Cursor writes a Windows folder as /c:/work.
    cwd: onThisDisk(folder.replaceAll('\\', '/').replace(/^\/(?=[a-z]:\/)/i, '')),
    model: labelOf(payload.model),
    isClear: (payload.source ?? payload.reason) === 'clear',
    isCompaction: payload.source === 'compact',
    prompt,
    isAutomatic: /^\s*<(task-notification|system-reminder)>/.test(prompt),
    wasKeptGoing: Boolean(payload.stop_hook_active ?? payload.loop_count),
    tool: {
      name: textOf(payload.tool_name ?? payload.toolName) ?? '',
      input: objectOf(payload.tool_input),
      result: payload.tool_response ?? payload.tool_output,
    },
  };
}

/** The part of an answer that several clients took over from Claude Code. */
export const specificTo = (hookEventName: string | undefined, members: object): object => ({
  hookSpecificOutput: Object.values(members).some(Boolean)
    ? { hookEventName, ...members }
    : undefined,
});

export const decisionOnTool = ({ refusal, allows }: Reply): object => ({
  permissionDecision: refusal ? 'deny' : allows ? 'allow' : undefined,
  permissionDecisionReason: refusal,
});

export const decisionOnStop = ({ refusal }: Reply): object => ({
  decision: refusal && 'block',
  reason: refusal,
});
