import type { Agent } from '../../src/agents/agents.answers.js';
import type { Client } from '../../test/support/client.js';

export interface Work extends Pick<Agent, 'agent_name' | 'host' | 'checkout' | 'branch'> {
  paths: string[];
  /** By path: the agent of an earlier report with which it conflicts, or null if it is stale. */
  collisions?: Record<string, string | null>;
}

/** Reports each checkout's unmerged changes, as its watcher would. */
export async function reportAll(project: Client, works: Work[]): Promise<void> {
  const versions = new Map<string, string>();
  const lines = [[12, 14]];
  for (const { paths, collisions = {}, ...place } of works) {
    const { version } = await project.post('changes/report', {
      ...place,
      target: 'main',
      base: '0123456789ab',
      files: paths.map((path) => ({ path, kind: 'edited' })),
      compared: [...versions.values()],
      collisions: Object.entries(collisions).map(([path, other]) =>
        other
          ? { kind: 'conflict', path, lines, other: { version: versions.get(other), path, lines } }
          : { kind: 'stale', path, lines },
      ),
    });
    versions.set(place.agent_name, version);
  }
}
