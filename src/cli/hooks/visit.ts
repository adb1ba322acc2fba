import type { Caller } from '../../api/contract.js';
import type { Client } from '../clients/client.js';
import type { Actor } from '../identity/actor.js';
import type { Endpoint } from '../service/endpoint.js';
import type { Project } from '../workspace/project.js';
import type { HookEvent } from './adapter.js';

/** One call of a hook. A session outside any project can still touch a project's files. */
export interface Visit {
  client: Client;
  event: HookEvent;
  actor: Actor;
  endpoint: Endpoint;
  project?: Project;
  /** Whether the hook was installed for the user, and so runs in strangers' repositories too. */
  isUsers: boolean;
  /** Whether `init` has allowed our tools, in a client whose settings cannot. */
  allowsTools: boolean;
  /** Whether this hook speaks for the event, which the user's and the checkout's may both get. */
  speaksForEvent(): boolean;
}

export interface ProjectVisit extends Visit {
  project: Project;
  call: Caller;
}
