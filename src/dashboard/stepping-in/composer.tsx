import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import { ProjectFacts } from '../data/project-facts.js';
import { editable } from '../data/stored.js';
import { openDialog } from '../parts/dialog.js';
import { Checkbox, TextField } from '../parts/fields.js';
import { BLANK_DRAFT, draftIn, letterOf, reportSent, withoutSent } from './draft.js';
import { BodyFields, RecipientFields } from './letter-fields.js';
import { SignedForm } from './signed-form.js';

/** A message that is begun on an agent's page has a draft of its own. */
function Composer({ to, close }: { to?: string; close: () => void }): VNode {
  const { agents } = useContext(ProjectFacts);
  const kept = draftIn(to && `to ${to}`);
  const [draft, edit] = editable(kept, { ...BLANK_DRAFT, to: to ?? '' });
  const send = async (write: Caller, sender_name: string): Promise<void> => {
    const { subject, pin } = draft;
    reportSent(
      await write('send_message', { ...letterOf(draft, agents), sender_name, subject, pin }),
    );
    const body_md = withoutSent(kept.value?.body_md ?? '', draft.body_md);
    const isBegun = body_md !== '' || (kept.value ?? draft).subject !== subject;
    kept.value = isBegun ? { ...kept.value!, body_md, pin: false } : undefined;
    if (!isBegun) close();
  };
  return (
    <SignedForm
      label="New message"
      about={to}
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
  openDialog('New message', (close) => <Composer to={to} close={close} />);
}
