import type { VNode } from 'preact';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Pager, Rows } from '../parts/rows.js';
import { idOf, route } from '../route.js';
import { MessageRow } from './message-row.js';

export function UnansweredView(): VNode {
  const input = { needs_attention: true, before_id: idOf(route.value.before), limit: 50 };
  const result = useQuery(queryOf('list_messages', input, ['message']));
  return (
    <Panel title="Unanswered" note="awaiting an ack, or important and unread">
      <Loaded result={result}>
        {({ messages, has_more }) => (
          <>
            <Rows items={messages} empty="No answer is owed.">
              {(message) => <MessageRow key={message.id} message={message} />}
            </Rows>
            <Pager before={has_more && messages.at(-1)?.id} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
