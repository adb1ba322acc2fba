import { batch, signal } from '@preact/signals';
import { arrive } from './visit.js';

const FIELDS = [
  'project',
  'view',
  'thread',
  'message',
  'match',
  'agent',
  'search',
  'sort',
  'before',
  'after',
  'state',
  'task',
  'filter',
  'span',
  'until',
  'at',
] as const;

/** Everything that says which view is shown. It is the page's query string. */
export type Route = Partial<Record<(typeof FIELDS)[number], string>>;
export type Place = Partial<Record<keyof Route, string | number>>;

function readRoute(): Route {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries(FIELDS.map((field) => [field, query.get(field) || undefined]));
}

export const route = signal(readRoute());

const follow = (): void =>
  batch(() => {
    route.value = readRoute();
    arrive();
  });
addEventListener('popstate', follow);

/** A message's id from the address. The service refuses one that is no number. */
export const idOf = (text?: string): number | undefined => (text ? Number(text) : undefined);

function queryString(fields: object): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  // Both are legal in a query, and paths and times read better with them.
  return query.toString().replaceAll('%2F', '/').replaceAll('%3A', ':');
}

/** The address of a place in the open project, unless it names another. */
export function hrefOf(place: Place): string {
  const query = queryString({ project: route.peek().project, ...place });
  return query ? `?${query}` : location.pathname;
}

export function navigate(place: Place): void {
  history.pushState(null, '', hrefOf(place));
  follow();
}

/** Changes the address without a step for the Back button. */
export function replaceRoute(place: Place): void {
  history.replaceState(history.state, '', hrefOf(place));
  route.value = readRoute();
}
