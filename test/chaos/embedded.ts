import { freePort, sleep } from '../support/processes.js';
import { dataFolder, limitFileSize, startService, untilHealthy } from '../support/service.js';

/** One instance on the embedded database, and the faults to do to it. */
export async function startEmbedded(random) {
  const settings = { DATA_DIR: dataFolder(), PORT: await freePort() };
  let service = await startService(settings);
  const upTo = (seconds) => sleep(random.below(seconds * 1000));
  /** From no write at all, to only those that reach far into a file. */
  const failWrites = () => limitFileSize(service, random.pick([0, 1000, 20_000, 500_000]));
  const killAndStart = async () => {
    await service.program.stop('SIGKILL');
    service = await startService(settings);
  };

  const faults = {
    async 'pause it'() {
      service.program.signal('SIGSTOP');
      await sleep(4000 + random.below(4000));
      service.program.signal('SIGCONT');
    },
    'kill it': killAndStart,
    async 'fail its writes'() {
      failWrites();
      await upTo(6);
      limitFileSize(service);
      await untilHealthy(service);
    },
    async 'kill it while it reopens'() {
      failWrites();
      await upTo(2);
      limitFileSize(service);
      await upTo(2);
      await killAndStart();
    },
  };

  return {
    faults,
    instances: [service],
    crashes: () => (service.program.ended ? [service.program.output.slice(-2000)] : []),
    close() {},
  };
}
