import { entry } from '../common/collections.js';
import type { Log } from '../core/log.js';
import type { Database } from './database.js';
import type { Queryable } from './sql.js';

const DELAY_MS = 250;

/** Rows that are gathered in memory and saved a moment later, so that they cost a call nothing. */
export class WriteBehind<Row> {
  private readonly unsaved = new Map<number, Map<string, Row>>();
  private timer?: NodeJS.Timeout;

  /** `save` gets each project's rows. A project keeps only its newest `most`. */
  constructor(
    private readonly database: Database,
    private readonly log: Log,
    private readonly save: (db: Queryable, rows: [projectId: number, Row[]][]) => Promise<unknown>,
    private readonly most = Infinity,
  ) {}

  note(projectId: number, key: string, row: Row): void {
    const rows = entry(this.unsaved, projectId, () => new Map<string, Row>());
    rows.delete(key);
    rows.set(key, row);
    if (rows.size > this.most) rows.delete(rows.keys().next().value!);
    this.saveSoon();
  }

  unsavedIn(projectId: number): ReadonlyMap<string, Row> {
    return this.unsaved.get(projectId) ?? new Map();
  }

  /**
   * Saves what it can, of one project or of all. A `Database.rows` that is asked right after it,
   * without waiting, goes behind it on one connection, and so sees what it saved.
   */
  flush(projectId?: number, db: Queryable = this.database): Promise<void> {
    const ids = projectId === undefined ? [...this.unsaved.keys()] : [projectId];
    const saved = ids
      .filter((id) => this.unsaved.has(id))
      .map((id) => [id, new Map(this.unsavedIn(id))] as const);
    return this.log.background('Saving what calls have noted', async () => {
      if (saved.length === 0) return;
      await this.save(
        db,
        saved.map(([id, rows]) => [id, [...rows.values()]]),
      );
      // They stay until now, so that a flush covers those that are on their way, and a failure loses none.
      for (const [id, rows] of saved) {
        const kept = this.unsaved.get(id);
        for (const [key, row] of rows) if (kept?.get(key) === row) kept.delete(key);
        if (kept?.size === 0) this.unsaved.delete(id);
      }
    });
  }

  private saveSoon(): void {
    const save = async (): Promise<void> => {
      await this.flush(undefined, this.database.apart);
      this.timer = undefined;
      if (this.unsaved.size > 0) this.saveSoon();
    };
    this.timer ??= setTimeout(() => void save(), DELAY_MS).unref();
  }

  /** For a shutdown. */
  close(): Promise<void> {
    clearTimeout(this.timer);
    return this.flush();
  }
}
