import { createService } from '../../src/api/create-service.js';
import { readSettings } from '../../src/core/settings.js';
import { Client } from './client.js';
import { newDatabase } from './postgres.js';
import { dataFolder } from './service.js';
import { describeEachDatabase } from './suites.js';

/** As `describeOnBothDatabases`, with the service in this process so that `app` is in reach. */
export function describeInProcess(title, body) {
  describeEachDatabase(title, (isServer) => {
    let service;
    beforeAll(async () => {
      const storage = isServer ? { databaseUrl: await newDatabase() } : { dataDir: dataFolder() };
      service = await createService(
        readSettings({ port: '0', logLevel: 'silent', ...storage }, {}),
      );
    });
    afterAll(() => service?.stop());
    body(() => Object.assign(new Client(service.url), { app: service.app }));
  });
}
