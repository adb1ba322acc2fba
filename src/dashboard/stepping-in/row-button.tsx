import type { ComponentChildren, VNode } from 'preact';
import { usePerson } from './person.js';

interface Props {
  /** Says what it acts on, as a list has many with the same text. */
  label: string;
  onClick: () => void;
  children: ComponentChildren;
}

/** Changes something, and so is not shown to one who may only look. */
export function RowButton({ label, onClick, children }: Props): VNode | null {
  if (!usePerson().mayWrite) return null;
  return (
    <button class="small quiet" aria-label={label} onClick={onClick}>
      {children}
    </button>
  );
}
