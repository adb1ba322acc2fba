/** Each folder may import only those before it. */
const LAYERS = [
  'common',
  'protocol',
  'core',
  'store',
  'projects',
  'agents',
  'mail',
  'threads',
  'files',
  'tasks',
  'changes',
  'sessions',
  'notices',
  'project-modules.ts',
  'events',
  'access',
  'undoing',
  'wording',
  'mcp',
  'api',
  'cli/system',
  'cli/checkout',
  'cli/daemon',
  'cli/service-client',
  'cli/clients',
  'cli/shell',
  'cli/changes',
  'cli/session',
  'cli/guard',
  'cli/watcher',
  'cli/hooks',
  'cli/setup',
  'cli/commands',
];

const oneWay = LAYERS.map((layer, index) => ({
  name: `${layer}-imports-one-way`,
  severity: 'error',
  from: { path: `^src/${layer}(/|$)` },
  to: { path: `^src/(${[...LAYERS.slice(index + 1), 'dashboard'].join('|')})(/|$)` },
}));

export default {
  forbidden: [
    ...oneWay,
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'clients-load-no-server',
      comment: 'Apart from `serve`, these talk HTTP. They may share types with the service.',
      severity: 'error',
      from: { path: '^src/(cli|mcp|wording|dashboard)/' },
      to: {
        path: '^node_modules/(@nestjs|typeorm|pg|express)/|^src/(?!cli/|mcp/|dashboard/|wording/|core/|protocol/|common/)',
        pathNot: '^src/api/serve\\.ts$',
        dependencyTypesNot: ['type-only'],
      },
    },
    {
      name: 'rules-are-pure',
      severity: 'error',
      from: { path: '\\.rules\\.ts$' },
      to: {
        path: '^src/store/|\\.(queries|service)\\.ts$|^src/cli/(checkout|service-client)/|^src/cli/session/(sessions|actor)\\.ts$',
        dependencyTypesNot: ['type-only'],
      },
    },
    {
      name: 'sessions-own-their-storage',
      severity: 'error',
      from: { path: '^src/cli/(guard|watcher|hooks|setup|commands)/' },
      to: { path: '^src/cli/system/journal\\.ts$', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'migrations-stand-alone',
      comment: 'A released migration must not change meaning when the source does.',
      severity: 'error',
      from: { path: '^migrations/' },
      to: { path: '^src/' },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
