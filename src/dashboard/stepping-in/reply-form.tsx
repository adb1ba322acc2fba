import type { VNode } from 'preact';
import { useContext, useLayoutEffect } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { SERVICE_NAME } from '../../protocol/service-name.js';
import { ProjectFacts } from '../data/project-facts.js';
import { editable } from '../data/stored.js';
import { Checkbox } from '../parts/fields.js';
import { Panel } from '../parts/panel.js';
import { visit } from '../place/visit.js';
import { BLANK_DRAFT, type Draft, draftIn, letterOf, reportSent, withoutSent } from './draft.js';
import { BodyFields, RecipientFields } from './letter-fields.js';
import { type Person, usePerson } from './person.js';
import { SignedForm } from './signed-form.js';

function answering(parent: MessageHeader, person: Person): Partial<Draft> {
  const { id, sender_name, to, importance } = parent;
  const goesToSender = sender_name !== SERVICE_NAME && !person.is(sender_name);
  return {
    parentId: id,
    parentSender: sender_name,
    to: goesToSender ? sender_name : to.join(', '),
    isToAll: false,
    importance,
  };
}

/** Points the thread's reply form at a message, and keeps what was typed. */
export function ReplyButton({ message }: { message: MessageHeader }): VNode | null {
  const person = usePerson();
  const reply = (): void => {
    const kept = draftIn(message.thread_id);
    kept.value = { ...BLANK_DRAFT, ...kept.value, ...answering(message, person) };
    document.getElementById('reply-body')?.focus();
  };
  return person.mayWrite ? (
    <button class="small" onClick={reply}>
      Reply
    </button>
  ) : null;
}

/** `parent` is what the reader came for, or else the last message on the page. */
export function ReplyForm({
  parent,
  isChosen,
}: {
  parent: MessageHeader;
  isChosen: boolean;
}): VNode | null {
  const person = usePerson();
  const { agents } = useContext(ProjectFacts);
  const kept = draftIn(parent.thread_id);
  // A draft with no text must not draw the reply away from what has been opened since.
  useLayoutEffect(() => {
    if (!kept.peek()?.body_md.trim()) kept.value = undefined;
  }, [visit.value]);
  if (!person.mayWrite) return null;

  const [draft, edit] = editable(kept, { ...BLANK_DRAFT, ...answering(parent, person) });
  const send = async (write: Caller, sender_name: string): Promise<void> => {
    const { parentId, reply_all } = draft;
    const input = { ...letterOf(draft, agents), sender_name, message_id: parentId!, reply_all };
    reportSent(await write('reply_message', input));
    // What was typed meanwhile is not thrown away, and a follow-up goes where this went.
    kept.value &&= {
      ...kept.value,
      body_md: withoutSent(kept.value.body_md, draft.body_md),
      ack_required: false,
    };
  };
  const discard = { label: 'Discard', onClick: () => (kept.value = undefined) };
  return (
    <div onFocusIn={() => (kept.value ??= draft)}>
      <Panel title="Reply" note={`to #${draft.parentId} from ${draft.parentSender}`}>
        <SignedForm
          label="Reply"
          about={parent.thread_id}
          submitLabel="Send reply"
          act={send}
          other={draft.body_md ? discard : undefined}
        >
          {isChosen && draft.parentId !== parent.id && (
            <p class="caution">
              This draft answers #{draft.parentId}, not #{parent.id}, which you opened. Reply on a
              message points it there.
            </p>
          )}
          <RecipientFields draft={draft} edit={edit}>
            <Checkbox
              label="Copy its other recipients"
              value={draft.reply_all}
              onChange={(reply_all) => edit({ reply_all })}
            />
          </RecipientFields>
          <BodyFields draft={draft} edit={edit} />
        </SignedForm>
      </Panel>
    </div>
  );
}
