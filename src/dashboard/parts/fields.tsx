import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import { type Importance, IMPORTANCES } from '../../protocol/importance.js';

interface FieldProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

export function Checkbox({ label, value, onChange }: FieldProps<boolean>): VNode {
  return (
    <label class="inline">
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

interface TextProps extends FieldProps<string> {
  required?: boolean;
  placeholder?: string;
}

export function TextField({
  label,
  onChange,
  suggestions,
  ...attributes
}: TextProps & { suggestions?: string[] }): VNode {
  const listId = useId();
  return (
    <label class="inline">
      <span class="caption">{label}</span>
      <input
        {...attributes}
        class="grow"
        dir="auto"
        list={suggestions && listId}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((each) => (
            <option value={each} />
          ))}
        </datalist>
      )}
    </label>
  );
}

export function TextArea({
  label,
  onChange,
  ...attributes
}: TextProps & { id?: string; rows: number; spellcheck?: boolean }): VNode {
  return (
    <textarea
      {...attributes}
      aria-label={label}
      dir="auto"
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

function Select<T extends string>({
  label,
  value,
  onChange,
  children,
}: FieldProps<T> & { children: ComponentChildren }): VNode {
  return (
    <label class="inline">
      {label}
      <select value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {children}
      </select>
    </label>
  );
}

export const ImportanceField = (props: Omit<FieldProps<Importance>, 'label'>): VNode => (
  <Select label="Importance" {...props}>
    {IMPORTANCES.map((importance) => (
      <option value={importance}>{importance}</option>
    ))}
  </Select>
);
