import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Caller } from '../../api/contract.js';
import { Dialog } from '../parts/dialog.js';
import { BLANK_DRAFT, draftIn, letterOf, reportSent, type Draft } from './draft.js';
import { BodyFields, RecipientFields } from './letter-fields.js';
import { SignedForm } from './signed-form.js';

const isOpen = signal(false);
const close = (): void => void (isOpen.value = false);

function edit(change: Partial<Draft>): void {
  const kept = draftIn();
  kept.value = { ...BLANK_DRAFT, ...kept.value, ...change };
}

export function compose(to?: string): void {
  if (to) edit({ to, isToAll: false });
  isOpen.value = true;
}

export function Composer(): VNode | null {
  if (!isOpen.value) return null;
  const kept = draftIn();
  const draft = kept.value ?? BLANK_DRAFT;
  const send = async (write: Caller, sender_name: string): Promise<void> => {
    // Strict, so that a mistyped name is refused rather than kept for an agent that never comes.
    const input = { ...letterOf(draft), sender_name, subject: draft.subject, strict: true };
    reportSent(await write('send_message', input));
    if (kept.value !== draft) return;
    kept.value = undefined;
    close();
  };
  return (
    <Dialog title="New message" onClose={close}>
      <SignedForm
        label="New message"
        submitLabel="Send"
        act={send}
        otherButton={
          <button type="button" onClick={close}>
            Close
          </button>
        }
      >
        <RecipientFields draft={draft} edit={edit} />
        <label class="inline">
          <span class="caption">Subject</span>
          <input
            required
            class="grow"
            dir="auto"
            value={draft.subject}
            onInput={(event) => edit({ subject: event.currentTarget.value })}
          />
        </label>
        <BodyFields draft={draft} edit={edit} />
      </SignedForm>
    </Dialog>
  );
}
