import { AgentsModule } from './agents/agents.module.js';
import { AttentionModule } from './attention/attention.module.js';
import { ChangesModule } from './changes/changes.module.js';
import { FilesModule } from './files/files.module.js';
import { LandingsModule } from './landings/landings.module.js';
import { MailModule } from './mail/mail.module.js';
import { ProjectsModule } from './projects/projects.module.js';
import { SessionsModule } from './sessions/sessions.module.js';
import { TasksModule } from './tasks/tasks.module.js';
import { ThreadsModule } from './threads/threads.module.js';

/** The modules that keep a project's state. A new feature's module goes here. */
export const PROJECT_MODULES = [
  ProjectsModule,
  AgentsModule,
  SessionsModule,
  MailModule,
  ThreadsModule,
  FilesModule,
  TasksModule,
  ChangesModule,
  LandingsModule,
  AttentionModule,
] as const;
