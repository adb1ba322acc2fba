import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../protocol/version.js';
import { IN_SHELL, UNCHECKED } from '../identity/actor.js';
import { Post } from '../identity/post.js';
import { takeRemarks } from '../identity/remarks.js';
import { Turn } from '../identity/turn.js';
import { noteWorktree } from '../identity/worktrees.js';
import { forgetWakes, isPersons } from '../waking/wake-notes.js';
import type { Reply } from './adapter.js';
import type { Visit } from './visit.js';

/** It mostly sleeps, so memory counts for more than speed. */
const NODE_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1', '--no-opt'];

/** An edit's hook comes no later than this after the edit. */
const EDIT_MS = 5000;

/** Notes for the watcher what the agent is doing. It comes first, as the service may be down. */
export function noteEvent({ actor, client: { adapter }, event, project }: Visit): void {
  const { moment, tool } = event;
  const turn = new Turn(actor);
  if (moment === 'afterTool' || moment === 'toolFailed') {
    const until = Date.now();
    const from = adapter.shellTools.includes(tool.name) ? actor.notes.timeOf(IN_SHELL) : 0;
    if (from) turn.noteRun({ kind: 'shell', from, until });
    if (adapter.editTools.includes(tool.name)) {
      const kind = actor.notes.unclaim(UNCHECKED) ? 'unchecked' : 'edit';
      turn.noteRun({ kind, from: until - EDIT_MS, until });
    }
    if (actor.isSubagent && project?.root) noteWorktree(actor.session, project.root, event.cwd);
  }
  if (moment === 'prompt' && !actor.isSubagent && isPersons(event.prompt))
    forgetWakes(actor.session);
  if (moment === 'end' || moment === 'compact' || event.isCompaction) return;
  if (moment === 'start' || moment === 'stop') turn.rest();
  else turn.goOn();
}

function startWatcher({ actor: { session, sessionId } }: Visit): void {
  const post = new Post(session, 'watcher');
  if (post.isFilled) return;
  const facts = session.read();
  if (!facts?.name || facts.endedAt) return;
  const main = join(PACKAGE_ROOT, 'dist/src/cli/watcher/main.js');
  // Detached, or the client would wait for it. Elsewhere, or Windows could not delete the checkout.
  const child = process
    .getBuiltinModule('node:child_process')
    .spawn(process.execPath, [...NODE_FLAGS, main, sessionId], {
      cwd: '/',
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    });
  child.on('error', () => {}).unref();
  if (child.pid) post.giveTo(child.pid);
}

/** Sees that the session has its watcher, and adds what that has left for the person. */
export function withWatcher(visit: Visit, reply: Reply): Reply {
  const { actor, event } = visit;
  if (event.moment === 'stop' && reply.refusal) new Turn(actor).goOn();
  if (!['start', 'prompt', 'afterTool', 'stop'].includes(event.moment)) return reply;
  startWatcher(visit);
  const remarks = actor.isSubagent ? undefined : takeRemarks(actor.session);
  return remarks ? { ...reply, notice: [reply.notice ?? [], remarks].flat().join('\n') } : reply;
}
