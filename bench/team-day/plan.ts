import { range } from '../../test/support/processes.js';
import { seededRandom } from '../../test/support/random.js';

export const [MACHINES, AGENTS] = [3, 30];
const [FILES, NEW_FILES, INDEXES, LINES] = [120, 12, 12, 40];
const CLIENTS = ['claude', 'codex', 'claude', 'gemini', 'codex', 'copilot', 'claude'];

const pathOf = (at) => `src/part${at % INDEXES}/${at < INDEXES ? 'index' : `file${at}`}.ts`;

export const FIRST_FILES = {
  ...Object.fromEntries(
    range(FILES).map((at) => [
      pathOf(at),
      range(LINES)
        .map((line) => `export const value${at}_${line} = ${line};\n`)
        .join(''),
    ]),
  ),
  // No hook can tell from its command what this writes.
  'scripts/put.sh': 'cat > "$1"\n',
};

/** A third never reserve, and read only the mail that stops or wakes them. */
export const SEATS = range(AGENTS).map((at) => ({
  at,
  machine: Math.floor((at * MACHINES) / AGENTS),
  client: CLIENTS[at % CLIENTS.length],
  reserves: at % 3 !== 2,
  leads: at % (AGENTS / MACHINES) === 0,
}));

/** The text after an edit. Its place is a share of the lines, as others add and remove some. */
export function edited(text, { place, removed, added }, mark) {
  const lines = text.split(/(?<=\n)/).filter(Boolean);
  const fresh = range(added).map((line) => `export const ${mark}_${line} = true;\n`);
  return lines.toSpliced(Math.round(place * lines.length), removed, ...fresh).join('');
}

/** The day's work, with all that is to go wrong. Times are in seconds. */
export function planTasks(count, seed) {
  const { next, below, pick } = seededRandom(seed);
  const between = (least, most) => least + next() * (most - least);
  const sometimes = (share, value = true) => (next() < share ? value : undefined);
  const editOf = (file) => ({
    path: pathOf(file),
    // Imports and additions crowd at a file's ends.
    place: pick([0, 1, next(), next()]),
    removed: below(3),
    added: 1 + below(3),
    by: pick(['tool', 'tool', 'tool', 'shell', 'script']),
    thinking: between(4, 14),
  });
  /** Half the tasks also turn out to need a line in an index, which nobody thinks of reserving. */
  const filesOfTask = () => {
    const planned = range(1 + below(3)).map(() => INDEXES + below(FILES + NEW_FILES - INDEXES));
    const files = [...new Set(planned)];
    const edits = [...files, ...(sometimes(0.5) ? [below(INDEXES)] : [])].map(editOf);
    return { paths: files.map(pathOf), edits };
  };
  return range(count).map((number) => ({
    number,
    subject: `Change ${number}`,
    ...filesOfTask(),
    namesPaths: sometimes(0.3),
    followsLast: sometimes(0.05),
    testing: between(15, 40),
    landsBy: pick(['merge', 'rebase', 'squash']),
    mishap: sometimes(0.12, pick(['clear', 'clear', 'crash and resume', 'crash'])),
    mishapAfter: pick(['edit', 'commit', 'push']),
    urgentTo: sometimes(0.2, next()),
    idleAfter: sometimes(0.1, between(30, 60)),
  }));
}
