import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { route } from '../place/route.js';

interface Opened {
  key: object;
  project?: string;
  title: string;
  content: ComponentChildren;
  close: () => void;
}

/** It is kept here because the row that opened it may vanish while the person types. */
const opened = signal<Opened | undefined>(undefined);

/** `close` does nothing once another dialog has taken this one's place. */
export function openDialog(title: string, contentOf: (close: () => void) => VNode): void {
  const key = {};
  const close = (): void => {
    if (opened.peek()?.key === key) opened.value = undefined;
  };
  opened.value = { key, project: route.peek().project, title, content: contentOf(close), close };
}

/** The browser's own modal dialog, which traps the focus and closes on Escape. */
function Modal({ title, content, close }: Opened): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current!;
    dialog.showModal();
    // Closing, unlike removing, hands the focus back.
    return () => dialog.close();
  }, []);
  // A browser may close it with no cancel event.
  const closedByBrowser = (): void => {
    if (element.current?.isConnected) close();
  };
  return (
    <dialog ref={element} aria-label={title} onCancel={close} onClose={closedByBrowser}>
      <h2>{title}</h2>
      {content}
    </dialog>
  );
}

export function OpenDialog(): VNode | null {
  const dialog = opened.value;
  // After Back to another project, its ids would name other things.
  return dialog && dialog.project === route.value.project ? <Modal {...dialog} /> : null;
}
