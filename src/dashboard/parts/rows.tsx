import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { route } from '../route.js';
import { Link } from './link.js';
import { Empty } from './panel.js';
import { number } from './wording.js';

const MORE_ROWS = 100;

interface RowsProps<T> {
  items: T[];
  /** How many are drawn until the person asks for more. */
  first?: number;
  empty: ComponentChildren;
  children: (item: T) => VNode;
}

export function Rows<T>({ items, first = Infinity, empty, children }: RowsProps<T>): VNode {
  const [shown, setShown] = useState(first);
  if (items.length === 0) return <Empty>{empty}</Empty>;
  return (
    <>
      <ul class="rows">{items.slice(0, shown).map(children)}</ul>
      {items.length > shown && (
        <button class="more" onClick={() => setShown(shown + MORE_ROWS)}>
          Show more ({number(items.length - shown)} hidden)
        </button>
      )}
    </>
  );
}

/** Links between the pages of a newest-first list. `before` is set if there is an older page. */
export function Pager({ before }: { before: number | false | undefined }): VNode | null {
  const here = route.value;
  if (!before && !here.before) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {here.before && <Link to={{ ...here, before: undefined }}>← Newest</Link>}
      <span class="grow" />
      {before && <Link to={{ ...here, before }}>Older →</Link>}
    </nav>
  );
}
