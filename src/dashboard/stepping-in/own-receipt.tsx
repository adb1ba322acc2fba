import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Receipt } from '../../mail/mail.answers.js';
import type { Unanswered } from '../../threads/threads.answers.js';
import { ProjectFacts } from '../data/project-facts.js';
import { owesAck } from '../mail/message-row.js';
import { FailureNote } from '../parts/panel.js';
import { mayBePerson, usePerson } from './person.js';
import { useAction } from './use-action.js';
import { askWho } from './who.js';
import { writerOf } from './writer.js';

/** Looking marks nothing, so mail to the person has a button for that. */
export function OwnReceipt({ message }: { message: Unanswered }): VNode | null {
  const person = usePerson();
  const { agents = [] } = useContext(ProjectFacts);
  const { run, isBusy, failure } = useAction(`Marking message ${message.id}`);
  const isOwedBy = (receipt: Receipt): boolean =>
    owesAck(message, receipt) || message.awaiting_reply.includes(receipt.agent_name);
  const open = message.receipts.filter((receipt) => !receipt.read_at || isOwedBy(receipt));
  if (!person.mayWrite) return null;

  if (!person.name) {
    const people = agents.filter(mayBePerson).map(({ agent_name }) => agent_name);
    const name = open.find(({ agent_name }) => people.includes(agent_name))?.agent_name;
    return name ? (
      <button class="small" onClick={() => askWho(name)}>
        I am {name}
      </button>
    ) : null;
  }
  const own = open.find(({ agent_name }) => person.is(agent_name));
  if (!own) return null;
  const { agent_name, message_id } = own;
  const operation = isOwedBy(own) ? 'ack_message' : 'mark_read';
  const mark = (): void =>
    run((project) =>
      writerOf(project, `${operation} ${message_id}`)(operation, { agent_name, message_id }),
    );
  return (
    <>
      <FailureNote failure={failure} />
      <button class="small" aria-busy={isBusy} onClick={mark}>
        {isOwedBy(own) ? 'Acknowledge' : 'Mark read'}
      </button>
    </>
  );
}
