import type { VNode } from 'preact';
import type { Caller } from '../../api/contract.js';
import { openDialog } from '../parts/dialog.js';
import { Checkbox, TextField } from '../parts/fields.js';
import { BLANK_DRAFT, draftIn, letterOf, reportSent, type Draft } from './draft.js';
import { BodyFields, RecipientFields } from './letter-fields.js';
import { SignedForm } from './signed-form.js';

function edit(change: Partial<Draft>): void {
  const kept = draftIn();
  kept.value = { ...BLANK_DRAFT, ...kept.value, ...change };
}

function Composer({ close }: { close: () => void }): VNode {
  const kept = draftIn();
  const draft = kept.value ?? BLANK_DRAFT;
  const send = async (write: Caller, sender_name: string): Promise<void> => {
    const { subject, pin } = draft;
    reportSent(await write('send_message', { ...letterOf(draft), sender_name, subject, pin }));
    if (kept.value !== draft) return;
    kept.value = undefined;
    close();
  };
  return (
    <SignedForm
      label="New message"
      submitLabel="Send"
      act={send}
      other={{ label: 'Close', onClick: close }}
    >
      <RecipientFields draft={draft} edit={edit} />
      <TextField
        required
        label="Subject"
        value={draft.subject}
        onChange={(subject) => edit({ subject })}
      />
      <BodyFields draft={draft} edit={edit}>
        <Checkbox
          label="Pin for every agent that starts"
          value={draft.pin ?? false}
          onChange={(pin) => edit({ pin })}
        />
      </BodyFields>
    </SignedForm>
  );
}

export function compose(to?: string): void {
  if (to) edit({ to, isToAll: false });
  openDialog('New message', (close) => <Composer close={close} />);
}
