import type { VNode } from 'preact';
import type { Earlier } from '../../tasks/tasks.answers.js';
import { codeInBrief, OUTCOME_WORDS } from '../../wording/task-words.js';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import { Link } from '../parts/link.js';
import { Markdown } from '../parts/markdown.js';
import { Loaded } from '../parts/panel.js';
import { Ago } from '../parts/times.js';

function Attempt({ earlier, thread }: { earlier: Earlier; thread: string }): VNode {
  const { agent_name, outcome, at, body_md, body_truncated, message_id } = earlier;
  const code = codeInBrief(earlier);
  return (
    <li>
      <p class="detail">
        <b>{agent_name}</b> {OUTCOME_WORDS[outcome]} <Ago time={at} />
        {code && ` · ${code}`}
      </p>
      <Markdown text={body_md} />
      {body_truncated && message_id && <WholeText id={message_id} thread={thread} />}
    </li>
  );
}

/** A review's report is in the review's thread, so the message is asked where it is. */
function WholeText({ id, thread }: { id: number; thread: string }): VNode {
  const { data } = useQuery(queryOf('get_message', { id }));
  return (
    <Link to={{ thread: data?.message.thread_id ?? thread, message: id }}>
      This is cut short. Read all of it
    </Link>
  );
}

/** Its own words, and how each attempt, review and reopening ended. */
export function TaskDetails({ id }: { id: number }): VNode {
  return (
    <Loaded result={useQuery(queryOf('get_task', { id }, ['task']))}>
      {({ task: { body_md, thread_id }, earlier }) => (
        <>
          <Markdown text={body_md} />
          <ul class="attempts">
            {earlier.map((each) => (
              <Attempt earlier={each} thread={thread_id} />
            ))}
          </ul>
          {earlier.some(({ message_id }) => message_id) && (
            <Link to={{ thread: thread_id }}>Its thread</Link>
          )}
          {!body_md && earlier.length === 0 && <p class="muted">Nothing more was said.</p>}
        </>
      )}
    </Loaded>
  );
}
