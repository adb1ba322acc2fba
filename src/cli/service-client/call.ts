import type { Contract, OperationName } from '../../api/contract.js';
import type { Project } from '../checkout/project.js';
import { isRefusal, Refusal } from '../system/failure.js';
import type { Endpoint } from './endpoint.js';
import { olderServiceAt } from './health.js';
import { send, type Sending } from './http.js';
import type { Input, Route } from './routes.js';

export interface Context {
  endpoint: Endpoint;
  project?: Project;
}

/** Makes a call with the fields that name the project. */
export async function inProject<T>(
  { name, root, isRepo }: Project,
  operation: OperationName,
  call: (names: Pick<Contract['start_session']['input'], 'project_path' | 'repo'>) => Promise<T>,
): Promise<T> {
  if (!isRepo || !root) return call({ project_path: name });
  if (operation === 'start_session') return call({ project_path: root, repo: name });
  try {
    return await call({ project_path: name });
  } catch (error) {
    if (!isRefusal(error, 'unknown_project')) throw error;
    // A project that was started with curl may be known by its folder alone.
    return call({ project_path: root }).catch((second: unknown) => {
      throw isRefusal(second, 'unknown_project') ? error : second;
    });
  }
}

/** One try at an operation. A route or a field that the service refuses may be newer than it is. */
export async function callOnce<Answer>(
  { endpoint, project }: Context,
  operation: Route,
  input: Input,
  sending: Sending,
): Promise<Answer> {
  const sendWith = (names: Input): Promise<Answer> =>
    send(endpoint, operation, { ...names, ...input }, sending);
  try {
    return await (project ? inProject(project, operation.name, sendWith) : sendWith({}));
  } catch (error) {
    if (!isRefusal(error, 'unknown_route', 'invalid_request')) throw error;
    const older = await olderServiceAt(endpoint);
    throw older ? new Refusal({ ...error.problem, detail: `${older} ${error.message}` }) : error;
  }
}
