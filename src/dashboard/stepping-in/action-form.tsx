import type { ComponentChildren, VNode } from 'preact';
import { FailureNote } from '../parts/panel.js';
import type { Action } from './use-action.js';

export interface FormProps {
  label: string;
  submitLabel: string;
  isDestructive?: boolean;
  /** The button beside the one that submits. */
  other?: { label: string; onClick: () => void };
  children?: ComponentChildren;
}

interface Props extends FormProps {
  action: Action;
  work: Parameters<Action['run']>[0];
  /** What stands before the buttons. */
  footer?: ComponentChildren;
}

/** Ctrl+Enter submits. Enter alone must not send a message whose body is still to be written. */
function handleEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || event.isComposing) return;
  const form = event.currentTarget as HTMLFormElement;
  const isSubmit = event.ctrlKey || event.metaKey;
  if (isSubmit || (event.target instanceof HTMLInputElement && form.querySelector('textarea')))
    event.preventDefault();
  if (isSubmit) form.requestSubmit();
}

export function ActionForm(props: Props): VNode {
  const { label, submitLabel, isDestructive, other, action, work, footer, children } = props;
  const submit = (event: Event): void => {
    event.preventDefault();
    action.run(work);
  };
  return (
    <form class="form" aria-label={label} onSubmit={submit} onKeyDown={handleEnter}>
      {children}
      <FailureNote failure={action.failure} />
      <footer>
        {footer}
        <div class="buttons">
          {other && (
            <button type="button" onClick={other.onClick}>
              {other.label}
            </button>
          )}
          <button class={isDestructive ? 'destructive' : 'primary'} aria-busy={action.isBusy}>
            {submitLabel}
          </button>
        </div>
      </footer>
    </form>
  );
}
