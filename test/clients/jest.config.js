import config from '../../jest.config.js';

export default {
  ...config,
  rootDir: '../..',
  roots: ['test/clients'],
  testPathIgnorePatterns: [],
  testTimeout: 240_000,
};
