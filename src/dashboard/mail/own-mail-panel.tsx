import type { VNode } from 'preact';
import type { UnansweredAnswer } from '../../threads/threads.answers.js';
import type { Result } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Loaded, Panel } from '../parts/panel.js';
import { Rows } from '../parts/rows.js';
import { number } from '../parts/wording.js';
import { OwnReceipt } from '../stepping-in/own-receipt.js';
import { usePerson } from '../stepping-in/person.js';
import { MessageRow } from './message-row.js';
import { askToNotify, permission } from './own-mail.js';

export function OwnMailPanel({ result }: { result: Result<UnansweredAnswer> }): VNode | null {
  const { name } = usePerson();
  if (!name) return null;
  const { total, has_more } = result.data ?? {};
  const tools = (
    <>
      {permission.value === 'default' && (
        <button class="small" onClick={() => void askToNotify()}>
          Notify me
        </button>
      )}
      {has_more && <Link to={{ agent: name }}>All your mail</Link>}
    </>
  );
  return (
    <Panel title="Mail for you" note={total === 0 ? 'none' : total && number(total)} tools={tools}>
      <Loaded result={result}>
        {({ messages }) =>
          messages.length > 0 && (
            <Rows items={messages} empty="">
              {(message) => (
                <MessageRow key={message.id} message={message}>
                  <OwnReceipt message={message} />
                </MessageRow>
              )}
            </Rows>
          )
        }
      </Loaded>
    </Panel>
  );
}
