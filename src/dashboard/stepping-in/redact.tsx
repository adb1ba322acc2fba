import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { callsIn } from '../data/api.js';
import { openDialog } from '../parts/dialog.js';
import { TextField } from '../parts/fields.js';
import { notify } from '../parts/notice.js';
import { ActionForm } from './action-form.js';
import { usePerson } from './person.js';
import { RowButton } from './row-button.js';
import { useAction } from './use-action.js';

interface Props {
  message: MessageHeader;
}

function RedactForm({ message: { id, sender_name }, close }: Props & { close: () => void }): VNode {
  const [reason, setReason] = useState('');
  const action = useAction('Redacting');
  const redact = async (project: string): Promise<void> => {
    const { warnings } = await callsIn(project)('redact_text', { message_id: id, reason });
    notify(`Redacted message ${id}.`, warnings);
    close();
  };
  return (
    <ActionForm
      label="Redact"
      submitLabel="Redact"
      isDestructive
      action={action}
      work={redact}
      other={{ label: 'Cancel', onClick: close }}
    >
      <p>
        The subject and text of <b>#{id}</b> from <b>{sender_name}</b> will be replaced in all that
        the service stores, for good. Agents that have read it still know it, so change any secret.
      </p>
      <TextField required label="Reason" value={reason} onChange={setReason} />
    </ActionForm>
  );
}

export function RedactButton({ message }: Props): VNode | null {
  if (!usePerson().isAdmin) return null;
  const open = (): void =>
    openDialog('Redact a message', (close) => <RedactForm message={message} close={close} />);
  return (
    <RowButton label={`Redact message ${message.id}`} onClick={open}>
      Redact…
    </RowButton>
  );
}
