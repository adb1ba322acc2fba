import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import { IMPORTANCES, type Importance } from '../../core/importance.js';
import { queryOf } from '../data/queries.js';
import { useQuery } from '../data/use-query.js';
import type { Draft } from './draft.js';
import { Checkbox } from './signed-form.js';

interface Props {
  draft: Draft;
  edit: (change: Partial<Draft>) => void;
  children?: ComponentChildren;
}

export function RecipientFields({ draft, edit, children }: Props): VNode {
  const listId = useId();
  const { data } = useQuery(queryOf('list_agents', {}));
  // A suggestion replaces the whole field, so it repeats the names before the last comma.
  const earlierNames = /^.*,\s*/.exec(draft.to)?.[0] ?? '';
  return (
    <div class="fields">
      <label class="inline grow">
        <span class="caption">To</span>
        <input
          required
          class="grow"
          list={listId}
          autocomplete="off"
          placeholder="name, name, …"
          disabled={draft.isToAll}
          value={draft.isToAll ? 'Every active or idle agent' : draft.to}
          onInput={(event) => edit({ to: event.currentTarget.value })}
        />
      </label>
      <datalist id={listId}>
        {data?.agents.map(({ agent_name }) => (
          <option value={earlierNames + agent_name} />
        ))}
      </datalist>
      <Checkbox
        label="All agents"
        isChecked={draft.isToAll}
        onChange={(isToAll) => edit({ isToAll })}
      />
      {children}
    </div>
  );
}

export function BodyFields({ draft, edit }: Props): VNode {
  const isReply = draft.parentId !== undefined;
  return (
    <>
      <textarea
        id={isReply ? 'reply-body' : undefined}
        aria-label="Message"
        placeholder="Write in Markdown. Ctrl+Enter sends."
        dir="auto"
        required={isReply}
        rows={isReply ? 4 : 9}
        value={draft.body_md}
        onInput={(event) => edit({ body_md: event.currentTarget.value })}
      />
      <div class="fields">
        <label class="inline">
          Importance
          <select
            value={draft.importance}
            onChange={(event) => edit({ importance: event.currentTarget.value as Importance })}
          >
            {IMPORTANCES.map((importance) => (
              <option value={importance}>{importance}</option>
            ))}
          </select>
        </label>
        <Checkbox
          label="Ask for an ack"
          isChecked={draft.ack_required}
          onChange={(ack_required) => edit({ ack_required })}
        />
      </div>
    </>
  );
}
