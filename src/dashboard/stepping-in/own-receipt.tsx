import type { VNode } from 'preact';
import { isSameName } from '../../core/text.js';
import type { TrackedMessage } from '../data/queries.js';
import { owesAck } from '../mail/message-row.js';
import { FailureNote } from '../parts/panel.js';
import { joinAs, ownName } from './person.js';
import { useAction } from './use-action.js';

/** Looking marks nothing, so mail to the person has a button for that. */
export function OwnReceipt({ message }: { message: TrackedMessage }): VNode | null {
  const { run, isBusy, failure } = useAction();
  const own = message.receipts.find(({ agent_name }) =>
    isSameName(agent_name, ownName.value ?? ''),
  );
  if (!own) return null;
  const isOwed = owesAck(message, own);
  if (own.read_at && !isOwed) return null;
  const { agent_name, message_id } = own;
  const mark = (): void =>
    run(async (write, project) => {
      await joinAs(project, agent_name, false);
      await write(isOwed ? 'ack_message' : 'mark_read', { agent_name, message_id });
    });
  return (
    <>
      <FailureNote failure={failure} />
      <button class="small" aria-busy={isBusy} onClick={mark}>
        {isOwed ? 'Acknowledge' : 'Mark read'}
      </button>
    </>
  );
}
