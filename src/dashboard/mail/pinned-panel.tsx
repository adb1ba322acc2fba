import type { VNode } from 'preact';
import type { Caller } from '../../api/contract.js';
import type { MessageHeader } from '../../mail/mail.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { openDialog } from '../parts/dialog.js';
import { Link } from '../parts/link.js';
import { notify } from '../parts/notice.js';
import { Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { RowButton } from '../stepping-in/row-button.js';
import { SignedForm } from '../stepping-in/signed-form.js';

function askToUnpin({ id, subject }: MessageHeader): void {
  openDialog('Unpin a message', (close) => {
    const unpin = async (write: Caller, agent_name: string): Promise<void> => {
      await write('unpin_message', { agent_name, message_id: id });
      notify('Unpinned.');
      close();
    };
    return (
      <SignedForm
        label="Unpin"
        about={id}
        submitLabel="Unpin"
        act={unpin}
        other={{ label: 'Cancel', onClick: close }}
      >
        <p>
          Agents that start will no longer be shown <b dir="auto">{subject}</b>.
        </p>
      </SignedForm>
    );
  });
}

export function PinnedPanel(): VNode | null {
  const { data } = useQuery(queryOf('list_messages', { pinned: true }, ['pin']));
  if (!data?.messages.length) return null;
  return (
    <Panel title="Pinned" note="shown to every agent that starts">
      <Rows items={data.messages} first={[3, 'pins']} empty="">
        {(message) => (
          <li key={message.id} class="line">
            <Link
              class="subject grow"
              title={message.subject}
              to={{ thread: message.thread_id, message: message.id }}
            >
              {message.subject}
            </Link>
            <RowButton label={`Unpin message ${message.id}`} onClick={() => askToUnpin(message)}>
              Unpin…
            </RowButton>
          </li>
        )}
      </Rows>
    </Panel>
  );
}
