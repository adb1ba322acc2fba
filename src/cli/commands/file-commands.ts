import * as views from './views/file-views.js';
import type { RouteCommand } from './route-command.js';

export const FILE_COMMANDS: RouteCommand[] = [
  {
    name: 'reserve',
    operation: 'reserve_files',
    summary: 'reserve files before you edit them, all or none; --shared for what git can merge',
    positional: ['paths'],
    examples: [
      'agent-mail reserve src/auth/ "test/**/auth*" --reason "Login page" --ttl 2h',
      'agent-mail reserve package.json --wait',
      'agent-mail reserve resource:dev-db --queue',
    ],
    view: views.reserveView,
    fails: ({ queued }) => queued ?? false,
  },
  {
    name: 'release',
    operation: 'release_files',
    summary: 'release some of your reservations, or all',
    positional: ['paths'],
    examples: ['agent-mail release src/auth/', 'agent-mail release'],
    view: views.releasedView,
  },
  {
    name: 'renew',
    operation: 'renew_files',
    summary: 'extend some of your reservations, or all',
    positional: ['paths'],
    examples: ['agent-mail renew --ttl 30m'],
    view: views.heldView,
  },
  {
    name: 'handoff',
    operation: 'handoff_files',
    summary: 'give some of your reservations, or all, to another agent, with a message',
    positional: ['paths'],
    examples: [
      'agent-mail handoff src/auth/ --to frontend --subject "Tests remain" --branch login --body-file notes.md',
    ],
    view: views.handoffView,
  },
  {
    name: 'reservations',
    operation: 'list_reservations',
    summary: 'list who holds what',
    positional: ['path'],
    examples: ['agent-mail reservations', 'agent-mail reservations src/ --agent frontend'],
    view: views.reservationsView,
  },
  {
    name: 'check',
    operation: 'check_files',
    summary: 'show what a reserve would conflict with; exits 1 if anything',
    positional: ['paths'],
    omit: ['idempotency_key'],
    examples: ['agent-mail check src/app.ts'],
    view: views.checkView,
    fails: ({ conflicts }) => conflicts.length > 0,
  },
  {
    name: 'force-release',
    operation: 'force_release_files',
    summary: 'end the reservations of an agent that has gone silent',
    positional: ['reservation_ids'],
    examples: ['agent-mail force-release 7 --reason "frontend crashed an hour ago"'],
    view: views.releasedView,
  },
  {
    name: 'waiters',
    operation: 'list_waiters',
    summary: 'list who is waiting for files',
    examples: ['agent-mail waiters'],
    view: views.waitersView,
  },
  {
    name: 'history',
    operation: 'get_reservation_history',
    summary: 'list who held what, and when',
    examples: ['agent-mail history --since 2026-12-01T00:00:00Z'],
    view: views.historyView,
  },
];
