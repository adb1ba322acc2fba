import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Caller, InputOf } from '../../api/contract.js';
import { unique } from '../../common/collections.js';
import type { Importance } from '../../protocol/importance.js';
import type { Task } from '../../tasks/tasks.answers.js';
import { ProjectFacts } from '../data/project-facts.js';
import { queryOf } from '../data/queries.js';
import { editable, stored } from '../data/stored.js';
import { useQuery } from '../data/use-query.js';
import { openDialog } from '../parts/dialog.js';
import { Checkbox, ImportanceField, TextArea, TextField } from '../parts/fields.js';
import { notify } from '../parts/notice.js';
import { Loaded } from '../parts/panel.js';
import { route } from '../place/route.js';
import { withoutSent } from '../stepping-in/draft.js';
import { usePerson } from '../stepping-in/person.js';
import { RowButton } from '../stepping-in/row-button.js';
import { SignedForm } from '../stepping-in/signed-form.js';

const BLANK = {
  subject: '',
  body_md: '',
  paths: '',
  after: '',
  reviews: '',
  to: '',
  role: '',
  exclusive: true,
  importance: 'normal' as Importance,
};

type Typed = typeof BLANK;

const typedOf = (task: Task): Typed => ({
  subject: task.subject,
  body_md: task.body_md,
  importance: task.importance,
  exclusive: task.exclusive,
  paths: task.paths.join('\n'),
  after: task.after.join(', '),
  reviews: String(task.reviews ?? ''),
  to: task.to ?? '',
  role: task.role ?? '',
});

/** The service reads numbers as they are typed, and names one that is none. */
const numbersIn = (typed: string): number[] =>
  typed.split(/[\s,，、#]+/).filter(Boolean) as unknown as number[];

const fieldsOf = ({
  paths,
  after,
  reviews,
  to,
  role,
  ...rest
}: Typed): Required<Pick<InputOf<'update_task'>, keyof Typed>> => ({
  ...rest,
  // A path may have a comma.
  paths: paths
    .split('\n')
    .map((path) => path.trim())
    .filter(Boolean),
  after: numbersIn(after),
  reviews: (reviews.replace('#', '').trim() || null) as number | null,
  to: to.trim() || null,
  role: role.trim() || null,
});

function Fields({ draft, edit }: { draft: Typed; edit: (change: Partial<Typed>) => void }): VNode {
  const { agents = [] } = useContext(ProjectFacts);
  const field = <K extends keyof Typed>(
    name: K,
  ): { value: Typed[K]; onChange: (value: Typed[K]) => void } => ({
    value: draft[name],
    onChange: (value) => edit({ [name]: value }),
  });
  return (
    <>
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
      <div class="pairs">
        <TextField label="After" placeholder="Tasks: 3, 4" {...field('after')} />
        <TextField label="Reviews" placeholder="A task: 3" {...field('reviews')} />
        <TextField
          label="For"
          placeholder="Any agent"
          suggestions={agents.map(({ agent_name }) => agent_name).sort()}
          {...field('to')}
        />
        <TextField
          label="Role"
          placeholder="Any role"
          suggestions={unique(agents.flatMap(({ roles = [] }) => roles))}
          {...field('role')}
        />
      </div>
      <div class="fields">
        <ImportanceField {...field('importance')} />
        <Checkbox
          label="Share its paths"
          value={!draft.exclusive}
          onChange={(isShared) => edit({ exclusive: !isShared })}
        />
      </div>
    </>
  );
}

function NewTask({ close }: { close: () => void }): VNode {
  const kept = stored<Typed>(`task draft ${route.peek().project}`);
  const [draft, edit] = editable(kept, BLANK);
  const create = async (write: Caller, agent_name: string): Promise<void> => {
    const { to, role, reviews, ...rest } = fieldsOf(draft);
    const { task, warnings } = await write('create_task', {
      ...rest,
      agent_name,
      to: to ?? undefined,
      role: role ?? undefined,
      reviews: reviews ?? undefined,
    });
    notify(`Created task ${task.id}.`, warnings);
    const now = kept.value ?? draft;
    const [subject, body_md] = [
      withoutSent(now.subject, draft.subject),
      withoutSent(now.body_md, draft.body_md),
    ];
    kept.value = subject || body_md ? { ...now, subject, body_md } : undefined;
    if (!kept.value) close();
  };
  return (
    <SignedForm
      label="New task"
      submitLabel="Create"
      act={create}
      other={{ label: 'Close', onClick: close }}
    >
      <Fields draft={draft} edit={edit} />
    </SignedForm>
  );
}

/** It keeps and sends only the fields that were edited. The others follow the task. */
function EditTask({ task, close }: { task: Task; close: () => void }): VNode {
  const kept = stored<Partial<Typed>>(`edits of task ${task.id} ${route.peek().project}`);
  const [edits, edit] = editable(kept, {});
  const draft = { ...typedOf(task), ...edits };
  const save = async (write: Caller, agent_name: string): Promise<void> => {
    const changes: object = Object.fromEntries(
      Object.entries(fieldsOf(draft)).filter(([name]) => name in edits),
    );
    const input = { agent_name, task_id: task.id, updated_at: task.updated_at, force: true };
    if (kept.value)
      notify(
        `Changed task ${task.id}.`,
        (await write('update_task', { ...changes, ...input })).warnings,
      );
    if (kept.value && kept.value !== edits) return;
    kept.value = undefined;
    close();
  };
  return (
    <SignedForm
      label={`Edit task ${task.id}`}
      submitLabel="Save"
      act={save}
      other={{ label: 'Close', onClick: close }}
    >
      <Fields draft={draft} edit={edit} />
    </SignedForm>
  );
}

/** A list may have cut its body. */
function WholeTask({ id, close }: { id: number; close: () => void }): VNode {
  return (
    <Loaded result={useQuery(queryOf('get_task', { id }, ['task']))}>
      {({ task }) => <EditTask task={task} close={close} />}
    </Loaded>
  );
}

export function EditTaskButton({ id }: { id: number }): VNode {
  const label = `Edit task ${id}`;
  return (
    <RowButton
      label={label}
      onClick={() => openDialog(label, (close) => <WholeTask id={id} close={close} />)}
    >
      Edit…
    </RowButton>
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
