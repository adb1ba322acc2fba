import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import { VERSION } from '../../protocol/version.js';
import { ifPossible, textIn } from './disk.js';
import { replaceFile } from './private-file.js';
import { digestOf } from './short-digest.js';

/** Past this many bytes of entries, the state is saved, so that the next reader need not fold them. */
const SNAPSHOT_BYTES = 2048;
const SEAM_BYTES = 24;

/** One line of the file: the events of one decision. */
interface Entry<Event> {
  /** It counts only if it is the first with the next number. */
  seq: number;
  at: number;
  events: Event[];
  id: string;
}

/** The state after some bytes of the file. */
interface Snapshot<State> {
  version: string;
  state: State;
  seq: number;
  offset: number;
  /** The last of those bytes. If they differ, the file was replaced, or cut short by a power cut. */
  seam: string;
}

export interface Decision<Event> {
  events: Event[];
}

/** A digest goes with each entry and snapshot, so that a damaged one is passed over and never folded. */
const sealed = (value: object): string => JSON.stringify([digestOf(value), value]);

const unsealed = <Value>(text: string): Value | undefined =>
  ifPossible(() => {
    const [digest, value] = JSON.parse(text) as [string, Value];
    return digest === digestOf(value) ? value : undefined;
  });

function bytesFrom(file: string, offset: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(descriptor).size - offset));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset));
  } finally {
    closeSync(descriptor);
  }
}

/**
 * A file of events, which any number of processes append to without a lock. Each entry names the
 * state that it was decided on, so of two that race one counts, and the other is decided again.
 */
export class Journal<State, Event> {
  private known?: Snapshot<State>;
  private savedOffset = 0;

  constructor(
    readonly file: string,
    private readonly initial: State,
    private readonly evolve: (state: State, event: Event, at: number) => State,
  ) {}

  read(): State {
    this.catchUp();
    return this.known!.state;
  }

  append(...events: Event[]): void {
    this.decide(() => ({ events }));
  }

  /** Records a rule's events as if nothing else ran meanwhile. The rule may be asked more than once. */
  decide<Made extends Decision<Event>>(rule: (state: State, now: number) => Made): Made {
    for (;;) {
      const [state, at] = [this.read(), Date.now()];
      const decision = rule(state, at);
      const { events } = decision;
      if (events.length === 0) return decision;
      const entry = { seq: this.known!.seq + 1, at, events, id: Math.random().toString(36) };
      ifPossible(() => this.write(entry));
      const counted = this.catchUp();
      if (counted.length === 0 || counted.includes(entry.id)) return decision;
    }
  }

  private write(entry: Entry<Event>): void {
    if (entry.seq === 1) mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    // The first line break ends any line that a crash or a full disk left unfinished.
    appendFileSync(this.file, `\n${sealed(entry)}\n`, { mode: 0o600 });
  }

  /** Folds the entries that are new to this process, and gives the ids of those that count. */
  private catchUp(): string[] {
    const known = (this.known ??= this.loadSnapshot());
    const seamBytes = known.seam.length;
    const bytes = ifPossible(() => bytesFrom(this.file, known.offset - seamBytes)) ?? Buffer.of();
    if (bytes.toString('latin1', 0, seamBytes) !== known.seam) {
      [this.known, this.savedOffset] = [this.beginning(), -Infinity];
      return this.catchUp();
    }
    const end = bytes.lastIndexOf('\n') + 1;
    const counted: string[] = [];
    for (const line of bytes.toString('utf8', seamBytes, end).split('\n')) {
      const entry = line === '' ? undefined : unsealed<Entry<Event>>(line);
      if (entry?.seq !== known.seq + 1) continue;
      for (const event of entry.events) known.state = this.evolve(known.state, event, entry.at);
      known.seq = entry.seq;
      counted.push(entry.id);
    }
    known.offset += end - seamBytes;
    known.seam = bytes.toString('latin1', Math.max(0, end - SEAM_BYTES), end);
    if (known.seq > 0 && known.offset - this.savedOffset > SNAPSHOT_BYTES) this.saveSnapshot(known);
    return counted;
  }

  private beginning(): Snapshot<State> {
    return { version: VERSION, state: this.initial, seq: 0, offset: 0, seam: '' };
  }

  /** Another release may fold the same events into another state. */
  private loadSnapshot(): Snapshot<State> {
    const saved = unsealed<Snapshot<State>>(textIn(`${this.file}.state`) ?? '');
    if (saved?.version !== VERSION) return this.beginning();
    this.savedOffset = saved.offset;
    return saved;
  }

  private saveSnapshot(known: Snapshot<State>): void {
    this.savedOffset = known.offset;
    ifPossible(() => replaceFile(`${this.file}.state`, sealed(known)));
  }
}
