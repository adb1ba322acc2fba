import { startPostgres } from './postgres.js';
import { findProgram } from './programs.js';
import { startService } from './service.js';

/** `describe` where the programs are installed. In CI a missing one fails instead. */
export function describeWith(programs, title, body) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0 || process.env.CI) return describe(title, body);
  return describe.skip(`${title} (skipped: install ${missing.join(', ')})`, body);
}

export const describeOnPostgres = (title, body) => describeWith(['initdb'], title, body);

/** Runs a suite against an instance on each database. `body` gets a function that gives it. */
export function describeOnBothDatabases(title, body, settings = {}, nodeOptions = []) {
  const suite = (storage) => () => {
    let service;
    beforeAll(async () => {
      service = await startService({ ...settings, ...(await storage()) }, nodeOptions);
    });
    afterAll(() => service?.program.stop());
    body(() => service);
  };
  describe(
    `${title}, embedded`,
    suite(() => ({})),
  );
  describeOnPostgres(
    `${title}, on PostgreSQL`,
    suite(async () => ({ DATABASE_URL: (await startPostgres()).url })),
  );
}
