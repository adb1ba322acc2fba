import { Type } from '@sinclair/typebox';
import { defineEvent, type EventOf } from '../core/events.js';
import { Id, Strings } from '../core/shapes.js';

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

const Renamed = defineEvent({
  type: 'project.renamed',
  version: 1,
  shape: Type.Object({
    name: Type.String(),
    is_repo: Type.Boolean(),
    from: Type.String(),
    forget: Strings,
  }),
});
export type Renamed = EventOf<typeof Renamed>;

/** It changes no read model by itself: the events before it were rewritten. */
export const Redacted = defineEvent({
  type: 'project.redacted',
  version: 1,
  shape: Type.Object({
    reason: Type.String(),
    message_id: Type.Optional(Id),
    events: Type.Integer({ minimum: 0 }),
  }),
});
export type Redacted = EventOf<typeof Redacted>;

export const PROJECT_EVENTS = [ProjectCreated, PathAdded, RepoTied, Renamed];

export type ProjectEvent = EventOf<(typeof PROJECT_EVENTS)[number]>;
