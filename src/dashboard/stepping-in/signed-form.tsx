import type { VNode } from 'preact';
import { useContext, useId, useState } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import { ProjectFacts } from '../data/project-facts.js';
import { stored } from '../data/stored.js';
import { Checkbox } from '../parts/fields.js';
import { route } from '../place/route.js';
import { ActionForm, type FormProps } from './action-form.js';
import { mayBePerson, rememberName, requireOwnName, usePerson } from './person.js';
import { useAction } from './use-action.js';
import { isInDoubt, writerOf } from './writer.js';

interface Props extends FormProps {
  /** Tells this write from others with the same label. */
  about?: string | number;
  suggestedName?: string;
  act: (write: Caller, name: string) => Promise<void> | void;
}

/** A form whose action is done under the person's own name. A new name counts once that has worked. */
export function SignedForm({ about = '', suggestedName, act, ...form }: Props): VNode {
  const person = usePerson();
  const { agents = [] } = useContext(ProjectFacts);
  const typed = stored<string>(`typed name ${form.label} ${route.peek().project}`);
  const [isTouched, setTouched] = useState(false);
  const [isClaimed, setClaimed] = useState(false);
  const what = `${form.label} ${about}`;
  const action = useAction(form.label, what);
  const listId = useId();
  const given = isTouched ? typed.value : (suggestedName ?? person.name ?? typed.value);
  const name = (person.isBound ? person.name : (given ?? person.name)) ?? '';

  const isUnsettled = !action.isBusy && !action.failure && isInDoubt(route.peek().project!, what);

  const work = async (project: string): Promise<void> => {
    if (!person.isBound) await requireOwnName(project, name.trim(), isClaimed);
    await act(writerOf(project, what), name.trim());
    if (!person.isBound) rememberName(project, name.trim());
    typed.value = undefined;
  };
  const footer = (
    <>
      <label class="inline">
        Your name
        <input
          required
          pattern=".*\S.*"
          autocomplete="off"
          list={listId}
          readOnly={person.isBound}
          value={name}
          onInput={(event) => {
            typed.value = event.currentTarget.value;
            setTouched(true);
            setClaimed(false);
          }}
        />
      </label>
      <datalist id={listId}>
        {agents.filter(mayBePerson).map(({ agent_name }) => (
          <option value={agent_name} />
        ))}
      </datalist>
      {(action.failure?.code === 'name_of_agent' || isClaimed) && (
        <Checkbox label="That name is mine" value={isClaimed} onChange={setClaimed} />
      )}
    </>
  );
  return (
    <ActionForm {...form} action={action} work={work} footer={footer}>
      {form.children}
      {isUnsettled && (
        <p class="caution">Your last try may have gone through. Trying again does it only once.</p>
      )}
    </ActionForm>
  );
}
