import { type Static, Type } from '@sinclair/typebox';
import { Agent } from '../agents/agents.answers.js';
import { Answer, Id, Nullable, Strings, Time } from '../core/shapes.js';
import { Reservations } from '../files/files.answers.js';
import { Counts, InboxAnswer, ListedMessage } from '../mail/mail.answers.js';
import { ListedTask, OwnUnlanded } from '../tasks/tasks.answers.js';

const unlanded = Type.Optional(
  Type.Array(OwnUnlanded, {
    description: 'Up to 20 tasks that it finished in the last 14 days, and that have not landed.',
  }),
);

export const StartAnswer = Answer({
  project: Type.Object({ name: Type.String(), created: Type.Boolean() }),
  agent: Agent,
  resumed: Type.Boolean(),
  inbox: InboxAnswer,
  reservations: Reservations,
  agents: Type.Array(Agent),
  pinned: Type.Array(ListedMessage),
  tasks: Type.Array(ListedTask, {
    description: 'Those that it has claimed, then open ones that name it.',
  }),
  unlanded,
  ready_tasks: Type.Integer({ description: 'How many tasks it could claim now, up to 100.' }),
});
export type StartAnswer = Static<typeof StartAnswer>;

export const HeartbeatAnswer = Answer({ agent: Agent, unread: Type.Integer() });
export type HeartbeatAnswer = Static<typeof HeartbeatAnswer>;

export const ActivityAnswer = Answer({ agent: Agent });
export type ActivityAnswer = Static<typeof ActivityAnswer>;

export const EndAnswer = Answer({
  agent: Agent,
  released: Reservations,
  reopened: Type.Optional(Type.Array(Id, { description: 'The tasks that it had claimed.' })),
});
export type EndAnswer = Static<typeof EndAnswer>;

export const RetireAnswer = Answer({ retired: Strings });
export type RetireAnswer = Static<typeof RetireAnswer>;

export const AgentsAnswer = Answer({
  agents: Type.Array(Type.Object({ ...Agent.properties, counts: Type.Optional(Counts) })),
  has_more: Type.Optional(Type.Boolean({ description: 'Present when `limit` was given.' })),
});
export type AgentsAnswer = Static<typeof AgentsAnswer>;

export const AgentAnswer = Answer({
  agent: Agent,
  counts: Counts,
  reservations: Reservations,
  unlanded,
});
export type AgentAnswer = Static<typeof AgentAnswer>;

export const ProjectsAnswer = Answer({
  projects: Type.Array(
    Type.Object({
      name: Type.String(),
      paths: Strings,
      agent_count: Type.Integer(),
      last_event_at: Nullable(Time),
    }),
  ),
});
export type ProjectsAnswer = Static<typeof ProjectsAnswer>;
