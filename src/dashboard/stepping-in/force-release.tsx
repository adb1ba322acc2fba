import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Caller } from '../../api/contract.js';
import { LIMITS } from '../../core/limits.js';
import type { Reservation } from '../../files/files.answers.js';
import { Dialog } from '../parts/dialog.js';
import { notify } from '../parts/notice.js';
import { counted, few } from '../parts/wording.js';
import { route } from '../route.js';
import { SignedForm } from './signed-form.js';

/** Reservations of one agent. They are kept here because their row may vanish while the person types. */
const chosen = signal<
  { project?: string; reservations: Reservation[]; reason: string } | undefined
>(undefined);
const close = (): void => (chosen.value = undefined);

export function ReleaseButton({
  reservations,
  label,
}: {
  reservations: Reservation[];
  label: string;
}): VNode {
  const choose = (): void => {
    chosen.value = {
      project: route.peek().project,
      reservations: reservations.slice(0, LIMITS.idsPerCall),
      reason: '',
    };
  };
  return (
    <button class="small quiet" aria-label={label} onClick={choose}>
      Release…
    </button>
  );
}

export function ForceReleaseDialog(): VNode | null {
  if (!chosen.value) return null;
  const { project, reservations, reason } = chosen.value;
  // After Back to another project, these ids would name other reservations.
  if (project !== route.value.project) return null;
  const holder = reservations[0]!.agent_name;
  const release = async (write: Caller, agent_name: string): Promise<void> => {
    const input = { agent_name, reason, reservation_ids: reservations.map(({ id }) => id) };
    const { released } = await write('force_release_files', input);
    notify(
      released.length > 0
        ? `Released ${counted(released.length, 'reservation')}.`
        : 'Nothing was left to release.',
    );
    close();
  };
  const paths = reservations.map(({ path }) => path);
  return (
    <Dialog title="Force-release" onClose={close}>
      <SignedForm
        label="Force-release"
        submitLabel={`Release ${counted(reservations.length, 'reservation')}`}
        isDestructive
        act={release}
        otherButton={
          <button type="button" onClick={close}>
            Cancel
          </button>
        }
      >
        <p>
          <b>{holder}</b> will lose <code>{few(paths, 10)}</code> and get a notice with your name
          and reason. Whoever waits for these files is served next.
        </p>
        <label class="inline">
          Reason
          <input
            required
            class="grow"
            dir="auto"
            value={reason}
            onInput={(event) =>
              (chosen.value = { project, reservations, reason: event.currentTarget.value })
            }
          />
        </label>
      </SignedForm>
    </Dialog>
  );
}
