import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import { FailureNote } from '../parts/panel.js';
import { joinAs, ownName } from './person.js';
import { useAction } from './use-action.js';

interface Props {
  label: string;
  submitLabel: string;
  isDestructive?: boolean;
  act: (write: Caller, name: string) => Promise<void>;
  /** The button beside the one that submits. */
  otherButton?: ComponentChildren;
  children: ComponentChildren;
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

/** A form whose action is done under the person's own name. */
export function SignedForm(props: Props): VNode {
  const { label, submitLabel, isDestructive, act, otherButton, children } = props;
  const [typedName, setTypedName] = useState<string>();
  const [isClaimed, setClaimed] = useState(false);
  const { run, isBusy, failure } = useAction();
  const name = typedName ?? ownName.value ?? '';

  const submit = (event: Event): void => {
    event.preventDefault();
    run(async (write, project) => {
      await joinAs(project, name.trim(), isClaimed);
      await act(write, name.trim());
    });
  };
  return (
    <form class="form" aria-label={label} onSubmit={submit} onKeyDown={handleEnter}>
      {children}
      <FailureNote failure={failure} />
      {(failure?.code === 'name_of_agent' || isClaimed) && (
        <Checkbox label="That name is mine" isChecked={isClaimed} onChange={setClaimed} />
      )}
      <footer>
        <label class="inline">
          Your name
          <input
            required
            autocomplete="username"
            value={name}
            onInput={(event) => {
              setTypedName(event.currentTarget.value);
              setClaimed(false);
            }}
          />
        </label>
        <div class="buttons">
          {otherButton}
          <button class={isDestructive ? 'destructive' : 'primary'} aria-busy={isBusy}>
            {submitLabel}
          </button>
        </div>
      </footer>
    </form>
  );
}

interface CheckboxProps {
  label: string;
  isChecked: boolean;
  onChange: (isChecked: boolean) => void;
}

export function Checkbox({ label, isChecked, onChange }: CheckboxProps): VNode {
  return (
    <label class="inline">
      <input
        type="checkbox"
        checked={isChecked}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}
