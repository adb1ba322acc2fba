import { LIMITS } from '../../protocol/limits.js';
import { digestOf } from '../system/short-digest.js';
import { Actor } from '../identity/actor.js';
import type { Adapter, HookEvent } from './adapter.js';

const DELEGATING = 'delegating-';

/** Where a subagent's events look like its parent's, all during the call that runs it are its own. */
function delegateOf(
  { delegatingTool }: Adapter,
  { moment, sessionId, tool }: HookEvent,
): string | undefined {
  if (!delegatingTool) return undefined;
  const { session } = new Actor(sessionId);
  const running = session.marks(DELEGATING);
  if (tool.name === delegatingTool) {
    const mark = DELEGATING + digestOf(tool.input);
    if (moment === 'beforeTool') session.claim(mark);
    else session.unclaim(mark);
  } else if (tool.name) return running.length > 1 ? 'several' : running[0];
  // A call that was cancelled reports no end.
  else for (const mark of running) session.unclaim(mark);
  return undefined;
}

export function actorOfEvent(adapter: Adapter, event: HookEvent): Actor {
  const subagentId = event.subagentId ?? delegateOf(adapter, event);
  if (subagentId === undefined) return new Actor(event.sessionId);
  // Its parent may be a subagent too, or have been cleared since.
  const sessionId = Actor.withId(event.sessionId)?.sessionId ?? event.sessionId;
  const actor = new Actor(sessionId, subagentId);
  const id = `${sessionId}:${subagentId}`.slice(-LIMITS.labelCharacters);
  if (!actor.notes.read()) actor.notes.write({ id, names: [] });
  return actor;
}
