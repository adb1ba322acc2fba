import { signal, type Signal } from '@preact/signals';

const PREFIX = 'agent-mail ';

const signals = new Map<string, Signal>();

function attempt<T>(useStorage: () => T): T | undefined {
  try {
    return useStorage();
  } catch {
    // Storage may be full or forbidden. The value then lasts as long as the page.
    return undefined;
  }
}

function empty(storage: () => Storage): void {
  attempt(() => {
    for (const key of Object.keys(storage())) if (key.startsWith(PREFIX)) storage().removeItem(key);
  });
}

/** A tab that showed another page at a sign-out heard nothing of it, so each tab notes the last that it knows of. */
const SIGN_OUT = 'agent-mail:sign-out';

const lastSignOut = (): string => attempt(() => localStorage.getItem(SIGN_OUT)) ?? '';
const knownSignOut = lastSignOut();

export const hasMissedSignOut = (): boolean => lastSignOut() !== knownSignOut;

// This runs before any value is read.
attempt(() => {
  if ((sessionStorage.getItem(SIGN_OUT) ?? '') !== knownSignOut) empty(() => sessionStorage);
  sessionStorage.setItem(SIGN_OUT, knownSignOut);
});

/** A value that outlives a reload: in this tab alone, or in every tab of the browser. */
export function stored<T>(name: string, scope: 'tab' | 'browser' = 'tab'): Signal<T | undefined> {
  const key = PREFIX + name;
  if (!signals.has(key)) {
    const storage = (): Storage => (scope === 'tab' ? sessionStorage : localStorage);
    const read = (): T | undefined =>
      attempt(() => (JSON.parse(storage().getItem(key)!) as T) ?? undefined);
    const made = signal(read());
    made.subscribe((value) =>
      attempt(() =>
        value === undefined
          ? storage().removeItem(key)
          : storage().setItem(key, JSON.stringify(value)),
      ),
    );
    // Another tab has changed it.
    if (scope === 'browser')
      addEventListener('storage', (event) => {
        if (event.key === key) made.value = read();
      });
    signals.set(key, made);
  }
  return signals.get(key) as Signal<T | undefined>;
}

/** A stored form's values, which are `blank` until it is edited, and the way to edit them. */
export function editable<T>(
  kept: Signal<T | undefined>,
  blank: T,
): [values: T, edit: (change: Partial<T>) => void] {
  return [kept.value ?? blank, (change) => (kept.value = { ...(kept.value ?? blank), ...change })];
}

export function forgetTab(): void {
  empty(() => sessionStorage);
}

/** Leaves nothing for whoever uses this browser next: each tab forgets what it has when it next loads. */
export function forgetAll(): void {
  empty(() => localStorage);
  attempt(() => localStorage.setItem(SIGN_OUT, `${Date.now()} ${Math.random()}`));
}
