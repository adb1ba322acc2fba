import { groupBy, unique } from '../../common/collections.js';
import { LIMITS } from '../../protocol/limits.js';
import type { DenialInput } from '../../files/files.inputs.js';
import type { Endpoint } from '../service/endpoint.js';
import { plainCalls } from '../service/quick-call.js';
import { tidied, type Clash } from './others-reservations.js';

/** The denial is not given before this is over. */
const TIMEOUT_MS = 500;

/** Lets the dashboard show who is blocked. The denial stands whatever comes of this. */
export async function reportDenial(
  endpoint: Endpoint,
  kind: DenialInput['kind'],
  clashes: Clash[],
): Promise<void> {
  const byProject = groupBy(clashes.slice(0, LIMITS.pathsPerCall), ({ project }) => project.name);
  await Promise.allSettled(
    [...byProject.values()].map(async (own) => {
      const { project, ownName: agent_name } = own[0]!;
      if (!agent_name) return;
      const paths = unique(own.map(({ path }) => `./${tidied(path)}`));
      const reservation_ids = unique(own.map(({ reservation }) => reservation.id));
      await plainCalls(endpoint, project, { timeoutMs: TIMEOUT_MS })('report_denial', {
        agent_name,
        kind,
        paths,
        reservation_ids,
      });
    }),
  );
}
