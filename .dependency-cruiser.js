/** Each part of the service may import only those before it. */
const LAYERS = [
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
  'project-modules.ts',
  'events',
  'access',
  'undoing',
  'mcp',
  'api',
  'cli',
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
      from: { path: '^src/(cli|mcp|dashboard)/' },
      to: {
        path: '^node_modules/(@nestjs|typeorm|pg|express)/|^src/(?!cli/|mcp/|dashboard/|core/)',
        pathNot: '^src/api/serve\\.ts$',
        dependencyTypesNot: ['type-only'],
      },
    },
    {
      name: 'rules-are-pure',
      severity: 'error',
      from: { path: '\\.rules\\.ts$' },
      to: { path: '^src/store/|\\.(queries|service)\\.ts$', dependencyTypesNot: ['type-only'] },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
