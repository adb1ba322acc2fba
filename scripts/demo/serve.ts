// Serves a demo project from a temporary database until it is interrupted.
import { once } from 'node:events';
import { cleanUp } from '../../test/support/processes.js';
import { startService } from '../../test/support/service.js';
import { fillShop } from './shop.js';

try {
  const service = await startService();
  await fillShop(service);
  console.log(`The demo is at ${service.url}/. Ctrl+C stops it and deletes its data.`);
  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM'), service.program.exited]);
} finally {
  await cleanUp();
}
