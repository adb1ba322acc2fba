import type { VNode } from 'preact';
import type { InputOf } from '../../api/contract.js';
import type { UnansweredAnswer } from '../../threads/threads.answers.js';
import { queryOf } from '../data/queries.js';
import { useQuery, type Query } from '../data/use-query.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Pager, Rows } from '../parts/rows.js';
import { counted } from '../parts/wording.js';
import { idOf, route } from '../place/route.js';
import { OwnReceipt } from '../stepping-in/own-receipt.js';
import { usePerson } from '../stepping-in/person.js';
import { MessageRow } from './message-row.js';

const unansweredQuery = (input: InputOf<'list_unanswered'>): Query<UnansweredAnswer> =>
  queryOf('list_unanswered', input, ['message']);

/** The project's, or all that one agent has yet to read, acknowledge or answer. */
export function PagedUnanswered({ agent_name }: { agent_name?: string }): VNode {
  const result = useQuery(
    unansweredQuery({ agent_name, after_id: idOf(route.value.after), limit: 50 }),
  );
  const { name } = usePerson();
  const total = result.data?.total;
  return (
    <Panel
      title={agent_name ? 'Open mail' : 'Unanswered'}
      note={!!total && `${counted(total, 'message')}, most important first`}
    >
      <Loaded result={result}>
        {({ messages, has_more }) => (
          <>
            <Rows items={messages} empty={total ? 'There are no more.' : 'No answer is owed.'}>
              {(message) => (
                <MessageRow key={message.id} message={message}>
                  {name && <OwnReceipt message={message} />}
                </MessageRow>
              )}
            </Rows>
            <Pager cursor="after" next={has_more && messages.at(-1)?.id} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
