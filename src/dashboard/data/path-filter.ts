import { useContext } from 'preact/hooks';
import { isSameName } from '../../common/text.js';
import { ignoring } from './failure.js';
import { ProjectFacts } from './project-facts.js';
import { useSettled } from './use-settled.js';

/** What was typed into a filter. Only the service can say which patterns cover a path. */
export interface PathFilter {
  text: string;
  /** The text, unless it is empty or an agent's name. */
  path?: string;
}

export function usePathFilter(typed: string): PathFilter {
  const text = useSettled(typed.trim());
  const { agents = [] } = useContext(ProjectFacts);
  const isName = agents.some(({ agent_name }) => isSameName(agent_name, text));
  return { text, path: text && !isName ? text : undefined };
}

/** Nothing if the filter is no path: it may be any text. */
export async function byPath<T>(
  { path }: PathFilter,
  ask: (path: string) => Promise<T>,
): Promise<T | undefined> {
  return path === undefined ? undefined : ask(path).catch(ignoring('invalid_request'));
}

/** Each item of the lists once. */
export const unionBy = <T>(keyOf: (item: T) => unknown, ...lists: T[][]): T[] => [
  ...new Map(lists.flat().map((item) => [keyOf(item), item])).values(),
];
