import type { VNode } from 'preact';
import { openDialog } from '../parts/dialog.js';
import { usePerson } from './person.js';
import { SignedForm } from './signed-form.js';

export function askWho(suggestedName?: string): void {
  openDialog('Who are you?', (close) => (
    <SignedForm
      label="Who are you?"
      submitLabel="Save"
      suggestedName={suggestedName}
      other={{ label: 'Close', onClick: close }}
      act={close}
    >
      <p>
        Mail to this name comes first on the overview, and you write under it. It joins the project
        with the first thing that you do, and then also gets mail to all. Do not take the name of an
        agent that has yet to start: you would deal with its mail.
      </p>
    </SignedForm>
  ));
}

export function WhoButton(): VNode {
  const { name, isBound } = usePerson();
  return (
    <button
      class={name ? 'who named' : 'who'}
      title={name}
      disabled={isBound}
      onClick={() => askWho()}
    >
      {name ? `You: ${name}` : 'Say who you are'}
    </button>
  );
}
