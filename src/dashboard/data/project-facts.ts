import { createContext } from 'preact';
import { useMemo } from 'preact/hooks';
import type { AccessAnswer } from '../../access/access.answers.js';
import type { Agent } from '../../agents/agents.answers.js';
import { queryOf } from './queries.js';
import { useQuery } from './use-query.js';

/** What any view may need. Each is absent until it has been read. */
export interface Facts {
  access?: AccessAnswer;
  agents?: Agent[];
}

export const ProjectFacts = createContext<Facts>({});

export function useProjectFacts(): Facts {
  const access = useQuery({ ...queryOf('get_access', {}), isOutsideProjects: true }).data;
  const agents = useQuery(queryOf('list_agents', {}, ['session', 'agent'])).data?.agents;
  return useMemo(() => ({ access, agents }), [access, agents]);
}
