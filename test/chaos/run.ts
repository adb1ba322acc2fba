import { eventually, range, sleep } from '../support/processes.js';
import { seededRandom } from '../support/random.js';
import { RetryingAgent } from './agent.js';
import { findBreaches, findUntried } from './checks.js';
import { startCluster } from './cluster.js';
import { startEmbedded } from './embedded.js';

/** Twenty agents work for `seconds`, and at least until each kind of fault has struck once. */
export async function runChaos({ seconds, seed, embedded = false, onFault = () => {} }) {
  const random = seededRandom(seed);
  const cluster = await (embedded ? startEmbedded : startCluster)(random);
  const names = range(20).map((index) => `agent-${index}`);
  const project = await cluster.instances[0].newProject(...names);
  const clients = cluster.instances.map((instance) => project.via(instance));
  const agents = names.map(
    (name, index) =>
      new RetryingAgent(
        name,
        names.toSpliced(index, 1),
        clients,
        seededRandom(random.below(2 ** 32)),
      ),
  );

  let isOver = false;
  const working = agents.map(async (agent) => {
    for (; !isOver; await sleep(agent.random.below(100))) await agent.step();
  });
  const kinds = Object.keys(cluster.faults);
  const struck = [];
  const crashes = new Set();
  try {
    for (
      const end = Date.now() + seconds * 1000;
      Date.now() < end || struck.length < kinds.length;
    ) {
      await sleep(500 + random.below(2500));
      // Faults in a row can cut off every try of a call that waits a second.
      while (agents.some(({ isOverdue }) => isOverdue)) await sleep(100);
      for (const output of cluster.crashes()) crashes.add(output);
      struck.push(kinds[struck.length] ?? random.pick(kinds));
      onFault(struck.at(-1));
      await cluster.faults[struck.at(-1)]();
    }
    // On a busy machine a short run may not have come to everything yet.
    for (const end = Date.now() + 90_000; Date.now() < end; await sleep(1000)) {
      const events = await project.events().catch(() => []);
      if (
        findUntried(
          agents.flatMap(({ confirmed }) => confirmed),
          events,
        ).length === 0
      )
        break;
    }
    isOver = true;
    await Promise.all(working);
    // A connection that went silent is found out only when it is used.
    const breaches = await eventually(() => findBreaches(project, agents).catch(() => {}), 120_000);
    return {
      faults: struck.length,
      confirmed: agents.reduce((sum, { confirmed }) => sum + confirmed.length, 0),
      retries: agents.reduce((sum, { retries }) => sum + retries, 0),
      breaches: {
        ...breaches,
        'instances that crashed': [...new Set([...crashes, ...cluster.crashes()])],
      },
    };
  } finally {
    isOver = true;
    cluster.close();
  }
}
