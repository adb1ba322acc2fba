import type { VNode } from 'preact';
import type { Caller } from '../../api/contract.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { isSameName } from '../../core/text.js';
import { SERVICE_NAME } from '../../core/service-name.js';
import { Panel } from '../parts/panel.js';
import { BLANK_DRAFT, draftIn, letterOf, reportSent, type Draft } from './draft.js';
import { BodyFields, RecipientFields } from './letter-fields.js';
import { ownName } from './person.js';
import { Checkbox, SignedForm } from './signed-form.js';

function answering({ id, sender_name, to, importance }: MessageHeader): Partial<Draft> {
  const goesToSender =
    sender_name !== SERVICE_NAME && !isSameName(sender_name, ownName.value ?? '');
  return { parentId: id, to: goesToSender ? sender_name : to.join(', '), importance };
}

/** Points the thread's reply form at a message, and keeps what was typed. */
export function replyTo(parent: MessageHeader): void {
  const kept = draftIn(parent.thread_id);
  kept.value = { ...BLANK_DRAFT, ...kept.value, ...answering(parent) };
  document.getElementById('reply-body')?.focus();
}

export function ReplyForm({ latest }: { latest: MessageHeader }): VNode {
  const kept = draftIn(latest.thread_id);
  const draft = kept.value ?? { ...BLANK_DRAFT, ...answering(latest) };
  const edit = (change: Partial<Draft>): void => {
    kept.value = { ...(kept.value ?? draft), ...change };
  };
  const send = async (write: Caller, sender_name: string): Promise<void> => {
    const { parentId, reply_all } = draft;
    const input = { ...letterOf(draft), sender_name, message_id: parentId!, reply_all };
    reportSent(await write('reply_message', input));
    // What was typed while the reply was on its way is not thrown away.
    if (kept.value === draft) kept.value = undefined;
  };
  const discard = kept.value && (
    <button type="button" onClick={() => (kept.value = undefined)}>
      Discard
    </button>
  );
  return (
    <Panel title="Reply" note={`to #${draft.parentId}`}>
      <SignedForm label="Reply" submitLabel="Send reply" act={send} otherButton={discard}>
        <RecipientFields draft={draft} edit={edit}>
          <Checkbox
            label="Copy its other recipients"
            isChecked={draft.reply_all}
            onChange={(reply_all) => edit({ reply_all })}
          />
        </RecipientFields>
        <BodyFields draft={draft} edit={edit} />
      </SignedForm>
    </Panel>
  );
}
