import { setImmediate as nextTurn } from 'node:timers/promises';

interface Round<Row> {
  keys: Set<string>;
  rows: Promise<Row[]>;
}

/**
 * Lets concurrent callers share one query. A caller joins only a query that has not started yet,
 * so its answer is as fresh as one of its own would be.
 */
export class SharedLookup<Row> {
  private gathering?: Round<Row>;

  constructor(
    private readonly load: (keys: string[]) => Promise<Row[]>,
    private readonly keyOf: (row: Row) => string,
  ) {}

  async find(key: string): Promise<Row[]> {
    const round = (this.gathering ??= this.gather());
    round.keys.add(key);
    return (await round.rows).filter((row) => this.keyOf(row) === key);
  }

  private gather(): Round<Row> {
    const keys = new Set<string>();
    const rows = nextTurn().then(() => {
      this.gathering = undefined;
      return this.load([...keys]);
    });
    return { keys, rows };
  }
}
