import type { ComponentChildren, VNode } from 'preact';
import { route } from '../place/route.js';
import { useKept } from '../place/visit.js';
import { Link } from './link.js';
import { Empty } from './panel.js';
import { number } from './wording.js';

const MORE_ROWS = 100;

interface RowsProps<T> {
  items: T[];
  /** How many are drawn until the person asks for more, and a name to remember that by. */
  first?: [count: number, name: string];
  empty: ComponentChildren;
  children: (item: T) => VNode;
}

/** The first items, and the button that shows more. */
export function useFirst<T>(
  items: T[],
  [count, name]: RowsProps<T>['first'] = [Infinity, 'all'],
): [shown: T[], more: VNode | false] {
  const [shown, setShown] = useKept(`rows of ${name}`, count);
  const more = items.length > shown && (
    <button class="more" onClick={() => setShown(shown + MORE_ROWS)}>
      Show more ({number(items.length - shown)} hidden)
    </button>
  );
  return [items.slice(0, shown), more];
}

export function Rows<T>({ items, first, empty, children }: RowsProps<T>): VNode {
  const [shown, more] = useFirst(items, first);
  if (items.length === 0) return <Empty>{empty}</Empty>;
  return (
    <>
      <ul class="rows">{shown.map(children)}</ul>
      {more}
    </>
  );
}

interface PagerProps {
  /** Whether the list goes by age, newest first, or by something else. */
  cursor?: 'before' | 'after';
  /** The cursor of the next page, if there is one. */
  next: number | false | undefined;
}

const PAGE_WORDS = { before: ['Newest', 'Older'], after: ['First', 'Next'] };

export function Pager({ cursor = 'before', next }: PagerProps): VNode | null {
  const here = route.value;
  if (!next && !here[cursor]) return null;
  const [back, onward] = PAGE_WORDS[cursor];
  return (
    <nav class="pager" aria-label="Pages">
      {here[cursor] && <Link to={{ ...here, [cursor]: undefined }}>← {back}</Link>}
      <span class="grow" />
      {next && <Link to={{ ...here, [cursor]: next }}>{onward} →</Link>}
    </nav>
  );
}
