import { Type } from '@sinclair/typebox';
import { defineEvent, type EventOf } from '../core/events.js';

export const ProjectCreated = defineEvent({
  type: 'project.created',
  shape: Type.Object({ name: Type.String(), is_repo: Type.Boolean() }),
});

export const PathAdded = defineEvent({
  type: 'project.path_added',
  shape: Type.Object({ path: Type.String() }),
});

export const RepoTied = defineEvent({
  type: 'project.repo_tied',
  shape: Type.Object({ repo: Type.String() }),
});

export type ProjectEvent = EventOf<typeof ProjectCreated | typeof PathAdded | typeof RepoTied>;
