import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import { unique } from '../../common/collections.js';
import type { Importance } from '../../protocol/importance.js';
import { ProjectFacts } from '../data/project-facts.js';
import { editable, stored } from '../data/stored.js';
import { openDialog } from '../parts/dialog.js';
import { ImportanceField, Select, TextArea, TextField } from '../parts/fields.js';
import { notify } from '../parts/notice.js';
import { route } from '../place/route.js';
import { usePerson } from '../stepping-in/person.js';
import { SignedForm } from '../stepping-in/signed-form.js';

const BLANK = {
  subject: '',
  body_md: '',
  paths: '',
  after: '',
  /** "to <name>", "role <role>", or empty for anyone. */
  audience: '',
  importance: 'normal' as Importance,
};

/** A comma inside braces is part of a pattern. */
const pathsIn = (typed: string): string[] =>
  typed
    .split(/\n|[,，、](?![^{}]*\})/)
    .map((path) => path.trim())
    .filter(Boolean);

function NewTask({ close }: { close: () => void }): VNode {
  const { agents = [] } = useContext(ProjectFacts);
  const kept = stored<typeof BLANK>(`new task ${route.peek().project}`);
  const [draft, edit] = editable(kept, BLANK);
  const field = <K extends keyof typeof BLANK>(
    name: K,
  ): { value: (typeof BLANK)[K]; onChange: (value: (typeof BLANK)[K]) => void } => ({
    value: draft[name],
    onChange: (value) => edit({ [name]: value }),
  });
  const create = async (write: Caller, agent_name: string): Promise<void> => {
    const { subject, body_md, importance } = draft;
    const [kind, name] = draft.audience.split(' ');
    const { task, warnings } = await write('create_task', {
      ...{ agent_name, subject, body_md, importance },
      to: kind === 'to' ? name : undefined,
      role: kind === 'role' ? name : undefined,
      paths: pathsIn(draft.paths),
      // The service reads numbers as they are typed, and names one that is none.
      after: draft.after.split(/[\s,，、#]+/).filter(Boolean) as unknown as number[],
    });
    notify(`Created task ${task.id}.`, warnings);
    if (kept.value !== draft) return;
    kept.value = undefined;
    close();
  };
  return (
    <SignedForm
      label="New task"
      submitLabel="Create"
      act={create}
      other={{ label: 'Close', onClick: close }}
    >
      <TextField required label="Subject" {...field('subject')} />
      <TextArea
        label="Details"
        placeholder="What is to be done, in Markdown."
        rows={6}
        {...field('body_md')}
      />
      <TextArea
        label="Paths"
        placeholder="The files, folders or globs that its claim reserves: one a line."
        rows={2}
        {...field('paths')}
      />
      <TextField label="After" placeholder="Tasks to be done first: 3, 4" {...field('after')} />
      <div class="fields">
        <Select label="For" {...field('audience')}>
          <option value="">any agent</option>
          {unique(agents.flatMap(({ roles = [] }) => roles)).map((role) => (
            <option value={`role ${role}`}>any {role}</option>
          ))}
          {agents
            .map(({ agent_name }) => agent_name)
            .sort()
            .map((name) => (
              <option value={`to ${name}`}>{name}</option>
            ))}
        </Select>
        <ImportanceField {...field('importance')} />
      </div>
    </SignedForm>
  );
}

export function NewTaskButton(): VNode | null {
  if (!usePerson().mayWrite) return null;
  return (
    <button onClick={() => openDialog('New task', (close) => <NewTask close={close} />)}>
      New task
    </button>
  );
}
