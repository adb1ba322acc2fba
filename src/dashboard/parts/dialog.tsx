import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser's own modal dialog, which traps the focus and closes on Escape. */
export function Dialog({ title, onClose, children }: Props): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current!;
    dialog.showModal();
    // Closing, unlike removing, hands the focus back.
    return () => dialog.close();
  }, []);
  // A browser may close it with no cancel event.
  const closedByBrowser = (): void => {
    if (element.current?.isConnected) onClose();
  };
  return (
    <dialog ref={element} aria-label={title} onCancel={onClose} onClose={closedByBrowser}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}
