import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { alsoRedacted } from '../../protocol/redacted-words.js';
import { callsIn } from '../data/api.js';
import { openDialog } from '../parts/dialog.js';
import { TextArea, TextField } from '../parts/fields.js';
import { notify } from '../parts/notice.js';
import { counted } from '../parts/wording.js';
import { ActionForm } from './action-form.js';
import { usePerson } from './person.js';
import { RowButton } from './row-button.js';
import { useAction } from './use-action.js';

interface Props {
  /** Without one, only a text can be redacted. */
  message?: MessageHeader;
}

function RedactForm({ message, close }: Props & { close: () => void }): VNode {
  // Not kept as a draft, as it is a secret.
  const [text, setText] = useState('');
  const [reason, setReason] = useState('');
  const action = useAction('Redacting');
  const whole = text.trim() === '' ? message : undefined;
  const redact = async (project: string): Promise<void> => {
    const what = whole ? { message_id: whole.id } : { text };
    const { events, also, warnings } = await callsIn(project)('redact_text', { ...what, reason });
    const ofText =
      events > 0 ? `Redacted the text in ${counted(events, 'event')}.` : 'No event has that text.';
    notify(whole ? `Redacted message ${whole.id}.${alsoRedacted(also)}` : ofText, warnings);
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
        {whole ? (
          <>
            The subject and text of <b>#{whole.id}</b> from <b>{whole.sender_name}</b>
          </>
        ) : (
          'The text below'
        )}{' '}
        will be replaced in all that the service stores, for good. Agents that have read it still
        know it, so change any secret.
      </p>
      <TextField required label="Reason" value={reason} onChange={setReason} />
      <TextArea
        label="Text to redact"
        placeholder={message && 'Or paste one text, to take only that out, wherever it is'}
        required={!message}
        rows={2}
        spellcheck={false}
        value={text}
        onChange={setText}
      />
    </ActionForm>
  );
}

export function RedactButton({ message }: Props): VNode | null {
  if (!usePerson().isAdmin) return null;
  const title = message ? `Redact message ${message.id}` : 'Redact a text';
  const open = (): void =>
    openDialog(title, (close) => <RedactForm message={message} close={close} />);
  return (
    <RowButton label={title} onClick={open}>
      {message ? 'Redact…' : 'Redact a text…'}
    </RowButton>
  );
}
