import { groupBy, unique } from '../../core/collections.js';
import { LIMITS } from '../../core/limits.js';
import type { DenialInput } from '../../files/files.inputs.js';
import { quickCalls } from '../service/quick-call.js';
import { tidied, type Clash, type Toucher } from './others-reservations.js';

/** Lets the dashboard show who is blocked. The denial stands whatever comes of this. */
export async function reportDenial(
  toucher: Pick<Toucher, 'endpoint' | 'ownNames'>,
  kind: DenialInput['kind'],
  clashes: Omit<Clash, 'touch'>[],
): Promise<void> {
  const byProject = groupBy(clashes.slice(0, LIMITS.pathsPerCall), ({ project }) => project.name);
  await Promise.allSettled(
    [...byProject.values()].map(async (own) => {
      const call = quickCalls(toucher.endpoint, own[0]!.project);
      const agent_name = (await toucher.ownNames(call)).at(-1);
      if (!agent_name) return;
      const paths = unique(own.map(({ path }) => `./${tidied(path)}`));
      const reservation_ids = unique(own.map(({ reservation }) => reservation.id));
      await call('report_denial', { agent_name, kind, paths, reservation_ids });
    }),
  );
}
