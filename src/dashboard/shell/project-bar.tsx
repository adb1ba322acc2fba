import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { announceChange } from '../data/changes.js';
import { connection } from '../data/event-stream.js';
import { Badge } from '../parts/badge.js';
import { Link } from '../parts/link.js';
import { navigate, route } from '../place/route.js';
import { compose } from '../stepping-in/composer.js';
import { usePerson } from '../stepping-in/person.js';
import { WhoButton } from '../stepping-in/who.js';

const TABS = [
  { title: 'Overview', view: undefined },
  { title: 'Changes', view: 'changes' },
  { title: 'Tasks', view: 'tasks' },
  { title: 'Threads', view: 'threads' },
  { title: 'Unanswered', view: 'unanswered' },
  { title: 'Timeline', view: 'timeline' },
];

function ConnectionState(): VNode {
  const state = typeof connection.value === 'string' ? connection.value : 'offline';
  return (
    <span class="connection" role="status" aria-label="Connection">
      <span class={`dot ${state}`} />
      {{ connecting: 'Connecting', live: 'Live', offline: 'Offline' }[state]}
    </span>
  );
}

function isShortcut({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const isTyping = (target as Element).closest('input, textarea, select, dialog');
  return !isTyping && !ctrlKey && !metaKey && !altKey;
}

export function ProjectBar({ name, viewTitle }: { name: string; viewTitle: string }): VNode {
  const searchField = useRef<HTMLInputElement>(null);
  const { search = '' } = route.value;
  const { mayWrite } = usePerson();
  useEffect(() => void (searchField.current!.value = search), [search]);
  useEffect(() => {
    const shortcuts: Record<string, () => void> = {
      '/': () => searchField.current!.select(),
      ...(mayWrite && { c: () => compose() }),
    };
    const onKey = (event: KeyboardEvent): void => {
      if (!shortcuts[event.key] || !isShortcut(event)) return;
      event.preventDefault();
      shortcuts[event.key]!();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [mayWrite]);

  const submit = (event: Event): void => {
    event.preventDefault();
    const typed = searchField.current!.value.trim();
    if (!typed) return;
    // The same search again is a wish for fresh results.
    if (typed === search) announceChange();
    else navigate({ search: typed });
  };
  return (
    <>
      <span class="project-name" title={name}>
        <bdi>{name}</bdi>
      </span>
      <nav class="tabs" aria-label="Views">
        {TABS.map(({ title, view }) => (
          <Link to={{ view }} isCurrent={title === viewTitle}>
            {title}
          </Link>
        ))}
      </nav>
      <WhoButton />
      <ConnectionState />
      <form role="search" onSubmit={submit}>
        <input
          ref={searchField}
          type="search"
          aria-label="Search mail"
          aria-keyshortcuts="/"
          placeholder="Search mail  ( / )"
        />
      </form>
      {mayWrite ? (
        <button class="primary" aria-keyshortcuts="c" onClick={() => compose()}>
          New message
        </button>
      ) : (
        <Badge tone="warning">Read-only</Badge>
      )}
    </>
  );
}
