import { createService } from '../../src/api/create-service.js';
import { readSettings } from '../../src/core/settings.js';
import { Client } from './client.js';
import { startPostgres } from './postgres.js';
import { dataFolder } from './service.js';
import { describeOnPostgres } from './suites.js';

/** As `describeOnBothDatabases`, with the service in this process so that `app` is in reach. */
export function describeInProcess(title, body) {
  const suite = (storage) => () => {
    let service;
    beforeAll(async () => {
      service = await createService(
        readSettings({ port: '0', logLevel: 'silent', ...(await storage()) }, {}),
      );
    });
    afterAll(() => service?.stop());
    body(() => Object.assign(new Client(service.url), { app: service.app }));
  };
  describe(
    `${title}, embedded`,
    suite(() => ({ dataDir: dataFolder() })),
  );
  describeOnPostgres(
    `${title}, on PostgreSQL`,
    suite(async () => ({ databaseUrl: (await startPostgres()).url })),
  );
}
