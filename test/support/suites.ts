import { newDatabase } from './postgres.js';
import { findProgram } from './programs.js';
import { startService } from './service.js';

/** `describe` where the programs are installed. In CI a missing one fails instead. */
export function describeWith(programs, title, body) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0 || process.env.CI) return describe(title, body);
  return describe.skip(`${title} (skipped: install ${missing.join(', ')})`, body);
}

export const describeOnPostgres = (title, body) => describeWith(['initdb'], title, body);

/**
 * Declares a suite for each database that this tier gives the file: see `jest.config.js`. The first is
 * PostgreSQL, which starts sooner, unless that is not installed. `suiteFor` is told whether it is a server.
 */
export function describeEachDatabase(title, suiteFor) {
  const declare = [
    () => describeOnPostgres(`${title}, on PostgreSQL`, () => suiteFor(true)),
    () => describe(`${title}, embedded`, () => suiteFor(false)),
  ];
  if (!findProgram('initdb')) declare.reverse();
  for (const place of globalThis.DATABASES) declare[place]();
}

/** Runs a suite against an instance on each database. `body` gets a function that gives it. */
export function describeOnBothDatabases(title, body, settings = {}, nodeOptions = []) {
  describeEachDatabase(title, (isServer) => {
    let service;
    beforeAll(async () => {
      const storage = isServer ? { DATABASE_URL: await newDatabase() } : {};
      service = await startService({ ...settings, ...storage }, nodeOptions);
    });
    afterAll(() => service?.program.stop());
    body(() => service);
  });
}
