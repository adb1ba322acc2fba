import type { ComponentChildren, VNode } from 'preact';
import { connection } from '../data/event-stream.js';
import type { CallFailure } from '../data/failure.js';
import type { Result } from '../data/use-query.js';

interface PanelProps {
  title: string;
  note?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, note, tools, children }: PanelProps): VNode {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted grow">{note}</span>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function FailureNote({ failure }: { failure?: CallFailure }): VNode | null {
  if (!failure) return null;
  return (
    <p class="failure" role="alert">
      {failure.message} {failure.hint}
    </p>
  );
}

export const Empty = ({ children }: { children: ComponentChildren }): VNode => (
  <p class="empty">{children}</p>
);

interface LoadedProps<T> {
  result: Result<T>;
  children: (data: T) => ComponentChildren;
}

/** Why an answer is missing or stale. A lost connection has its banner, and is not repeated. */
function StaleNote({ result: { data, failure } }: { result: Result<unknown> }): VNode {
  const hasBanner = data && failure?.code === 'unreachable' && typeof connection.value !== 'string';
  return <FailureNote failure={hasBanner ? undefined : failure} />;
}

export function Loaded<T>({ result, children }: LoadedProps<T>): VNode {
  const { data, failure } = result;
  return (
    <>
      <StaleNote result={result} />
      {data ? children(data) : !failure && <p class="empty loading">Loading…</p>}
    </>
  );
}

interface FilterProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function Filter({ label, value, onChange }: FilterProps): VNode {
  return (
    <input
      class="filter"
      type="search"
      aria-label={label}
      placeholder="Filter"
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}
