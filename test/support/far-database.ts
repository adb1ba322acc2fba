import { sleep } from './processes.js';
import { startRelay } from './relay.js';

const IDLE = Buffer.from('Z\0\0\0\x05I');

/** Gives the text of each statement in what a client sends. */
function statementReader(onStatement) {
  const prepared = new Map();
  let unread = Buffer.alloc(0);
  let lengthAt = 0;
  return (chunk) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= lengthAt + 4) {
      const end = lengthAt + unread.readInt32BE(lengthAt);
      if (end > unread.length) return;
      const type = unread.toString('latin1', 0, lengthAt);
      const [first, second] = unread.toString('latin1', 5, end).split('\0', 2);
      if (type === 'P') prepared.set(first, second);
      if (type === 'B') onStatement(prepared.get(second));
      if (type === 'Q') onStatement(first);
      // Every message but the first has a type before its length.
      [unread, lengthAt] = [unread.subarray(end), 1];
    }
  };
}

/**
 * A relay that puts a database far away while it measures. With `delay`, each answer takes that many
 * milliseconds. Without, answers are held and let through in steps, which are counted: a slow
 * machine can then make the count too high, but never too low.
 */
export async function startFarDatabase(databaseUrl, delay) {
  let isFar = false;
  let steps = 0;
  let stepMs;
  let longestTransaction = 0;
  let statements;
  const held = [];
  const clock = () => (delay ? performance.now() / delay : steps);

  const relay = await startRelay(databaseUrl, () => {
    let begunAt;
    let passed = Promise.resolve();
    const read = statementReader((text) => {
      statements?.push(text);
      if (text.startsWith('BEGIN')) begunAt = clock();
    });
    return {
      ask: (chunk, pass) => (read(chunk), pass()),
      answer(chunk, pass) {
        const due = isFar && (delay ? sleep(delay) : new Promise((resolve) => held.push(resolve)));
        passed = Promise.all([passed, due]).then(() => {
          pass();
          if (begunAt === undefined || !chunk.subarray(-IDLE.length).equals(IDLE)) return;
          longestTransaction = Math.max(longestTransaction, clock() - begunAt);
          begunAt = undefined;
        });
      },
    };
  });

  async function whileFar(work) {
    const step = () => held.splice(0).map((release) => release()).length > 0 && steps++;
    const stepping = delay ? undefined : setInterval(step, stepMs);
    [isFar, longestTransaction] = [true, 0];
    try {
      return await work();
    } finally {
      isFar = false;
      clearInterval(stepping);
      step();
    }
  }

  async function record(work) {
    statements = [];
    await work();
    const recorded = statements;
    statements = undefined;
    return recorded;
  }

  return {
    url: relay.url,
    close: relay.close,
    whileFar,
    /** The statements that are sent during `work`. */
    record,
    /** The time in which the service must ask all that it can, and the database answer it. */
    stepEvery: (milliseconds) => (stepMs = milliseconds),
    /** The round trips that `work` waited for. */
    roundTrips: (work) =>
      whileFar(async () => {
        const start = clock();
        await work();
        return clock() - start;
      }),
    /** The round trips of the longest transaction during `work`. */
    longestTransaction: (work) => whileFar(() => work().then(() => longestTransaction)),
    /** How many statements `work` causes, apart from those that the service runs every second anyway. */
    async statementsOf(work) {
      const periodic = new Set(await record(() => sleep(2200)));
      const all = await record(() => work().then(() => sleep(500)));
      return all.filter((text) => !periodic.has(text)).length;
    },
  };
}
