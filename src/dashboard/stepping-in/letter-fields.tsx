import type { ComponentChildren, VNode } from 'preact';
import { useContext, useId } from 'preact/hooks';
import { ProjectFacts } from '../data/project-facts.js';
import { Checkbox, ImportanceField, TextArea } from '../parts/fields.js';
import type { Draft } from './draft.js';

interface Props {
  draft: Draft;
  edit: (change: Partial<Draft>) => void;
  children?: ComponentChildren;
}

export function RecipientFields({ draft, edit, children }: Props): VNode {
  const listId = useId();
  const { agents = [] } = useContext(ProjectFacts);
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
        {agents.map(({ agent_name }) => (
          <option value={earlierNames + agent_name} />
        ))}
      </datalist>
      <Checkbox
        label="All agents"
        value={draft.isToAll}
        onChange={(isToAll) => edit({ isToAll })}
      />
      {children}
    </div>
  );
}

export function BodyFields({ draft, edit, children }: Props): VNode {
  const isReply = draft.parentId !== undefined;
  return (
    <>
      <TextArea
        id={isReply ? 'reply-body' : undefined}
        label="Message"
        placeholder="Write in Markdown. Ctrl+Enter sends."
        required={isReply}
        rows={isReply ? 4 : 9}
        value={draft.body_md}
        onChange={(body_md) => edit({ body_md })}
      />
      <div class="fields">
        <ImportanceField value={draft.importance} onChange={(importance) => edit({ importance })} />
        <Checkbox
          label="Ask for an ack"
          value={draft.ack_required}
          onChange={(ack_required) => edit({ ack_required })}
        />
        {children}
      </div>
    </>
  );
}
