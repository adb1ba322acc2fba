import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import type { Task } from '../../tasks/tasks.answers.js';
import { openDialog } from '../parts/dialog.js';
import { TextField } from '../parts/fields.js';
import { notify } from '../parts/notice.js';
import { usePerson } from '../stepping-in/person.js';
import { RowButton } from '../stepping-in/row-button.js';
import { SignedForm } from '../stepping-in/signed-form.js';
import { EditTaskButton } from './task-form.js';

const WORDS = {
  cancelled: { verb: 'Cancel', done: 'Cancelled', effect: 'will not be done' },
  open: { verb: 'Reopen', done: 'Reopened', effect: 'will be open to claims again' },
};

interface Props {
  task: Task;
  state: keyof typeof WORDS;
}

function UndoForm({ task, state, close }: Props & { close: () => void }): VNode {
  const { id: task_id, subject, updated_at, created_by } = task;
  const { verb, done, effect } = WORDS[state];
  const person = usePerson();
  const [body_md, setBody] = useState('');
  const undo = async (write: Caller, agent_name: string): Promise<void> => {
    const input = { agent_name, task_id, state, body_md, updated_at, force: true };
    notify(`${done} task ${task_id}.`, (await write('finish_task', input)).warnings);
    close();
  };
  return (
    <SignedForm
      label={`${verb} task ${task_id}`}
      about={updated_at}
      submitLabel={`${verb} the task`}
      isDestructive={state === 'cancelled' || task.state === 'claimed'}
      act={undo}
      other={{ label: 'Close', onClick: close }}
    >
      <p>
        <b dir="auto">{subject}</b> {effect}.{' '}
        {task.state === 'claimed' &&
          `${task.agent_name} will lose it, and its files, and be told. `}
        {!person.is(created_by) && `Its creator, ${created_by}, will hear of it.`}
      </p>
      <TextField label="Reason" value={body_md} onChange={setBody} />
    </SignedForm>
  );
}

function UndoButton({ task, state }: Props): VNode {
  const label = `${WORDS[state].verb} task ${task.id}`;
  const open = (): void =>
    openDialog(label, (close) => <UndoForm task={task} state={state} close={close} />);
  return (
    <RowButton label={label} onClick={open}>
      {WORDS[state].verb}…
    </RowButton>
  );
}

export const TaskButtons = ({ task }: { task: Task }): VNode => (
  <span class="actions">
    {task.state === 'open' && <EditTaskButton id={task.id} />}
    {task.state !== 'open' && <UndoButton task={task} state="open" />}
    {task.state !== 'done' && task.state !== 'cancelled' && (
      <UndoButton task={task} state="cancelled" />
    )}
  </span>
);
