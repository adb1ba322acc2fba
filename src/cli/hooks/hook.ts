import type { Caller } from '../../api/contract.js';
import type { Project } from '../checkout/project.js';
import type { HookEvent } from '../clients/adapter.js';
import type { Client } from '../clients/client.js';
import { editedPaths } from '../clients/tool-input.js';
import type { Endpoint } from '../service-client/endpoint.js';
import { quickCalls } from '../service-client/quick-call.js';
import { type Route, ROUTES } from '../service-client/routes.js';
import type { Actor } from '../session/actor.js';
import type { Hooked } from '../session/session.events.js';
import { digestOf } from '../system/short-digest.js';

/** One call of a hook. A session outside any project can still change a project's files. */
export interface Hook {
  client: Client;
  event: HookEvent;
  actor: Actor;
  endpoint: Endpoint;
  project?: Project;
  /** Whether the hook was installed for the user, and so runs in strangers' repositories too. */
  isUsers: boolean;
  /** Whether `init` has allowed our tools, in a client whose settings cannot. */
  allowsTools: boolean;
  /** Whether this is the hook to answer the event, which the user's and the checkout's may both get. */
  isToAnswer(): boolean;
}

export interface ProjectHook extends Hook {
  project: Project;
  call: Caller;
}

export const hookIn = (hook: Hook, project: Project): ProjectHook => ({
  ...hook,
  project,
  call: quickCalls(hook.endpoint, project),
});

type Called = Pick<Hook, 'client' | 'event'>;

export function kindOfTool(hook: Called): Hooked['tool'] {
  const [{ editTools, shellTools, readTools }, { name }] = [hook.client.adapter, hook.event.tool];
  if (editTools.includes(name)) return 'edit';
  if (shellTools.includes(name)) return 'shell';
  if (readTools.includes(name) || ownToolOf(hook)) return 'read';
  return name ? 'other' : undefined;
}

/** Stands for an edit by its files, as not every client gives a tool's call an id. */
export const editOf = (hook: Called): string | undefined =>
  kindOfTool(hook) === 'edit' ? digestOf(editedPaths(hook.event.tool.input)) : undefined;

/** The operation that the event's tool is, if that is one of ours. */
export function ownToolOf({ client, event }: Called): Route | undefined {
  const prefix = client.adapter.toolPrefixes.find((each) => event.tool.name.startsWith(each));
  if (prefix === undefined) return undefined;
  return ROUTES.find(({ name, tool }) => tool && prefix + name === event.tool.name);
}

/** Whether the client shows the agent what this hook says. */
export const reachesAgent = ({
  client: { adapter },
  event,
}: Pick<Hook, 'client' | 'event'>): boolean =>
  adapter.takesContext.includes(event.moment) && !(event.isClear && adapter.dropsContextAfterClear);
