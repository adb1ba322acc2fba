const typescript = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true },
  },
};

export default {
  roots: ['test'],
  testMatch: ['**/*.test.ts'],
  // `npm run test:clients` runs these.
  testPathIgnorePatterns: ['<rootDir>/test/clients/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', typescript] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  globalSetup: './test/support/global-setup.js',
  setupFilesAfterEnv: ['./test/support/each-file.ts'],
  testTimeout: 90_000,
  // Most tests wait on a server, so two workers help even on two cores.
  maxWorkers: 2,
};
