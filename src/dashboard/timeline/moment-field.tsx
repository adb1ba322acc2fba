import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

/** As the field writes a time: by the local clock, and with no zone. */
const local = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);

interface Props {
  moment: number;
  onChoose: (moment: number) => void;
}

/** A time half typed is a time too, so it counts only with Enter or the button. */
export function MomentField({ moment, onChoose }: Props): VNode {
  const field = useRef<HTMLInputElement>(null);
  const isEdited = useRef(false);
  useEffect(() => {
    if (!isEdited.current && document.activeElement !== field.current)
      field.current!.value = local(moment);
  }, [moment]);
  const submit = (event: Event): void => {
    event.preventDefault();
    isEdited.current = false;
    onChoose(Date.parse(field.current!.value));
  };
  return (
    <form class="moment" onSubmit={submit}>
      <input
        ref={field}
        required
        type="datetime-local"
        step={1}
        min="2000-01-01T00:00"
        max="9999-01-01T00:00"
        aria-label="Time"
        onInput={() => (isEdited.current = true)}
      />
      <button>Go</button>
    </form>
  );
}
