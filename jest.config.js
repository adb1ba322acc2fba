import { readdirSync, readFileSync } from 'node:fs';

/** These drive a browser or other makers' programs, start and kill many processes, fuzz, or go to the limits. */
const SLOW = new RegExp(
  `^test/(${[
    '(chaos|clients|cluster|dashboard|package)/',
    'changes/(branches|command|git-output|merge-tree|real-features|watcher)',
    'cli/(administration|background|commands|doctor|end-to-end|following-work|hook-events|hook-lines|identity|init|landing)',
    'cli/(machines|other-gits|other-hooks|patience|strangers|task-work|undoing|waking)',
    'mcp/clients',
    'routes/(access|backup|connections|examples|large-reads|limits|model|openapi|other-users|start-up|teamwork-fuzz)',
    'rules/hostile-text',
    'session/storage',
    'store/(embedded|entities|folder-lock|pauses|replay-cost|upkeep)',
    'undoing/(deletion|redaction)',
    'upgrade/(init-files|rebuilds)',
  ].join('|')})`,
);

const files = readdirSync('test', { recursive: true })
  .map((name) => `test/${name}`)
  .filter((file) => file.endsWith('.test.ts'));
const quick = files.filter((file) => !SLOW.test(file));
const isForEachDatabase = (file) =>
  /describe(OnBoth|InProcess|EachDatabase)/.test(readFileSync(file, 'utf8'));

const typescript = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true },
  },
};

/** `DATABASES` has 0 for the first database, and 1 for the second. */
const project = (displayName, tests, DATABASES) => ({
  displayName,
  roots: ['test'],
  testMatch: tests.map((file) => `<rootDir>/${file}`),
  globals: { DATABASES },
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', typescript] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  setupFilesAfterEnv: ['./test/support/each-file.ts'],
});

export default {
  projects: [
    project('quick', quick, [0]),
    project('second-database', quick.filter(isForEachDatabase), [1]),
    project(
      'slow',
      files.filter((file) => SLOW.test(file)),
      [0, 1],
    ),
  ],
  globalSetup: './test/support/global-setup.js',
  globalTeardown: './test/support/global-teardown.js',
  testTimeout: 120_000,
};
