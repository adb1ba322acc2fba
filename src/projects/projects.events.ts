import { Type } from '@sinclair/typebox';
import { defineEvent, type EventOf } from '../core/events.js';

const ProjectCreated = defineEvent({
  type: 'project.created',
  version: 1,
  shape: Type.Object({ name: Type.String(), is_repo: Type.Boolean() }),
});

const PathAdded = defineEvent({
  type: 'project.path_added',
  version: 1,
  shape: Type.Object({ path: Type.String() }),
});

const RepoTied = defineEvent({
  type: 'project.repo_tied',
  version: 1,
  shape: Type.Object({ repo: Type.String() }),
});

export const PROJECT_EVENTS = [ProjectCreated, PathAdded, RepoTied];

export type ProjectEvent = EventOf<(typeof PROJECT_EVENTS)[number]>;
