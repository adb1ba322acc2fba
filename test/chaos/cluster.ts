import { query, startPostgres } from '../support/postgres.js';
import { freePort, range, sleep } from '../support/processes.js';
import { startRelay } from '../support/relay.js';
import { startService } from '../support/service.js';

/** Three instances on one PostgreSQL, each behind its own relay, and the faults to do to them. */
export async function startCluster(random) {
  const postgres = await startPostgres();
  const nodes = await Promise.all(
    range(3).map(async () => {
      const relay = await startRelay(postgres.url);
      const settings = { DATABASE_URL: relay.url, PORT: await freePort() };
      return { relay, settings, service: await startService(settings) };
    }),
  );
  const upTo = (seconds) => sleep(random.below(seconds * 1000));

  const faults = {
    async 'kill an instance'() {
      const node = random.pick(nodes);
      await node.service.program.stop('SIGKILL');
      node.service = await startService(node.settings);
    },
    async 'freeze an instance'() {
      const { program } = random.pick(nodes).service;
      program.signal('SIGSTOP');
      await upTo(8);
      program.signal('SIGCONT');
    },
    async 'end the backends'() {
      await query(
        postgres.url,
        `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'agent-mail'`,
      );
    },
    async 'black-hole a link'() {
      const { relay } = random.pick(nodes);
      relay.blackHole();
      await upTo(4);
      relay.heal();
    },
    async 'crash PostgreSQL'() {
      await postgres.crash();
      await postgres.start();
    },
  };

  return {
    faults,
    instances: nodes.map(({ service }) => service),
    /** The last output of instances that ended though nobody killed them. */
    crashes: () =>
      nodes
        .map(({ service }) => service.program)
        .filter(({ ended }) => ended)
        .map(({ output }) => output.slice(-2000)),
    close() {
      for (const { relay } of nodes) relay.close();
    },
  };
}
