// The day's work, with all that is to go wrong. Times are in seconds.
import { range } from '../../test/support/processes.js';
import { seededRandom } from '../../test/support/random.js';
import { FILES, INDEXES, pathOf } from './repository.js';

export const MACHINES = 3;
export const SECONDS = {
  /** Between two agents' arrivals. */
  arrival: 1,
  /** For each file with a conflict, and for mending a failed check. */
  resolving: 30,
  mending: 30,
  restart: 20,
  /** For which a task lies unattended before the person puts it back. */
  neglect: 60,
};
export const CHECK_SECONDS = { short: 15, long: 60 };

const NEW_FILES = 12;
const CLIENTS = ['claude', 'codex', 'gemini', 'claude', 'copilot', 'codex', 'claude'];
const SHARES = { dependent: 0.2, reviewed: 0.3, sentBack: 0.1, pairs: 0.1, mishaps: 0.12 };
const MISHAPS = ['crash', 'clear', 'crash', 'crash and resume'];
const MOMENTS = ['edit', 'commit', 'finish'];

export const seatsFor = (agents) =>
  range(agents).map((at) => ({ at, machine: at % MACHINES, client: CLIENTS[at % CLIENTS.length] }));

export function planFor(agents, count, seed) {
  const { next, below, pick } = seededRandom(Math.imul(seed, 2_654_435_761));
  const between = (least, most) => least + next() * (most - least);
  /** A fixed number, so that a small plan has each kind too. */
  const some = (share, among) =>
    among
      .map((each) => [next(), each])
      .sort(([one], [other]) => one - other)
      .slice(0, Math.ceil(share * count))
      .map(([, each]) => each);
  const editOf = (file, mark) => ({
    mark,
    path: pathOf(file),
    // Imports and additions crowd at a file's ends.
    place: pick([0, 1, next(), next()]),
    removed: below(3),
    added: 1 + below(3),
    by: pick(['tool', 'tool', 'tool', 'shell', 'script']),
    thinking: between(40, 80),
  });

  const tasks = range(count).map((number) => {
    const planned = range(1 + below(3)).map(() => INDEXES + below(FILES + NEW_FILES - INDEXES));
    const files = [...new Set(planned)];
    // Half the tasks also turn out to need a line in an index, which no plan foresaw.
    const all = next() < 0.5 ? [...files, below(INDEXES)] : files;
    const edits = all.map((file, at) => editOf(file, `change${number}_e${at}`));
    return { number, paths: files.map(pathOf), edits, rereading: between(15, 45) };
  });

  // No chain is longer than two, or the day would only measure its longest chain.
  const dependent = some(SHARES.dependent, tasks.slice(1));
  for (const task of dependent) {
    const earlier = tasks.slice(0, task.number).filter((each) => !dependent.includes(each));
    task.after = pick(earlier.slice(-agents)).number;
  }
  const reviewed = some(SHARES.reviewed, tasks);
  for (const task of reviewed) task.reviewing = between(30, 60);
  for (const task of some(SHARES.sentBack, reviewed))
    task.rework = { ...editOf(0, `change${task.number}_again`), path: task.paths[0] };
  // One renames a helper and its neighbour in the plan uses it. Git sees no conflict in that.
  const firsts = tasks.filter(({ number }) => number % 2 === 0 && number + 1 < count);
  const pairs = some(SHARES.pairs, firsts);
  for (const [helper, { number }] of pairs.entries()) {
    const order = pick([0, 1]);
    tasks[number + order].renames = helper;
    tasks[number + 1 - order].uses = helper;
  }
  for (const task of some(SHARES.mishaps, tasks))
    task.mishap = { kind: pick(MISHAPS), after: pick(MOMENTS) };
  return { tasks, helpers: pairs.length };
}

/** All that must be on main before a task counts as landed. */
export const editsOf = ({ edits, rework }) => (rework ? [...edits, rework] : edits);
