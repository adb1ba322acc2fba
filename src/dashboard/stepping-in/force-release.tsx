import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Caller } from '../../api/contract.js';
import type { Reservation } from '../../files/files.answers.js';
import { LIMITS } from '../../protocol/limits.js';
import { openDialog } from '../parts/dialog.js';
import { TextField } from '../parts/fields.js';
import { notify } from '../parts/notice.js';
import { Paths } from '../parts/paths.js';
import { counted } from '../parts/wording.js';
import { RowButton } from './row-button.js';
import { SignedForm } from './signed-form.js';

/** Of one agent. */
interface Props {
  reservations: Reservation[];
}

function ReleaseForm({ reservations, close }: Props & { close: () => void }): VNode {
  const [reason, setReason] = useState('');
  const holder = reservations[0]!.agent_name;
  const reservation_ids = reservations.map(({ id }) => id);
  const release = async (write: Caller, agent_name: string): Promise<void> => {
    const input = { agent_name, reason, reservation_ids, holder };
    const { released } = await write('force_release_files', input);
    notify(
      released.length > 0
        ? `Released ${counted(released.length, 'reservation')}.`
        : 'Nothing was left to release.',
    );
    close();
  };
  return (
    <SignedForm
      label="Force-release"
      about={reservation_ids[0]}
      submitLabel={`Release ${counted(reservations.length, 'reservation')}`}
      isDestructive
      act={release}
      other={{ label: 'Cancel', onClick: close }}
    >
      <p>
        <b>{holder}</b> will lose <Paths of={reservations.map(({ path }) => path)} most={10} /> and
        get a notice with your name and reason. Whoever waits for these files is served next.
      </p>
      <TextField required label="Reason" value={reason} onChange={setReason} />
    </SignedForm>
  );
}

export function ReleaseButton({ reservations, label }: Props & { label: string }): VNode {
  const open = (): void =>
    openDialog('Force-release', (close) => (
      <ReleaseForm reservations={reservations.slice(0, LIMITS.idsPerCall)} close={close} />
    ));
  return (
    <RowButton label={label} onClick={open}>
      Release…
    </RowButton>
  );
}
