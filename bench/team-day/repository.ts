// The scripted repository: its files, its check, and what an edit does to a text.
import { range } from '../../test/support/processes.js';

export const [FILES, INDEXES] = [120, 12];
const LINES = 40;

export const pathOf = (at) => `src/part${at % INDEXES}/${at < INDEXES ? 'index' : `file${at}`}.ts`;
export const pathOfHelper = (at) => `src/helpers/helper${at}.ts`;

const lineOf = (name, value) => `export const ${name} = ${value};\n`;
const linesOf = (text) => text.split(/(?<=\n)/).filter(Boolean);

/** It fails on a line that is no definition, and on a name that is used and not defined. */
const NAMES = `awk '
!/^export const [a-z0-9_]+ = [a-z0-9_]+;$/ { print "broken: " FILENAME; failed = 1; next }
{ defined[$3]; sub(/;/, "", $5); if ($5 !~ /^[0-9]/) used[$5 " in " FILENAME] = $5 }
END { for (use in used) if (!(used[use] in defined)) { print "undefined: " use; failed = 1 }; exit failed }
' src/*/*.ts
`;

/** The sleep stands for a test suite. Each run adds a line to `tally`. */
export const firstFiles = (helpers, checkSeconds, tally) => ({
  ...Object.fromEntries([
    ...range(FILES).map((at) => [
      pathOf(at),
      range(LINES)
        .map((line) => lineOf(`value${at}_${line}`, line))
        .join(''),
    ]),
    ...range(helpers).map((at) => [pathOfHelper(at), lineOf(`helper${at}_old`, at)]),
  ]),
  'scripts/names.sh': NAMES,
  'scripts/check.sh': `echo >> ${tally}\nsleep ${checkSeconds}\nsh scripts/names.sh\n`,
  // No hook can tell from its command what this writes.
  'scripts/put.sh': 'cat > "$1"\n',
});

/** The name that a helper's file gives it. */
export const nameIn = (text) => text.split(' ')[2];

/** An edit's place is a share of the lines, as others add and remove some. It removes only lines that nothing needs. */
export function edited(text, { mark, place, removed, added }, value = 1) {
  const lines = linesOf(text);
  const at = Math.round(place * lines.length);
  const kept = lines.slice(at, at + removed).filter((line) => !line.includes(' value'));
  const fresh = range(added).map((line) =>
    line === 0 ? lineOf(mark, value) : lineOf(`${mark}_${line}`, line),
  );
  return lines.toSpliced(at, removed, ...fresh, ...kept).join('');
}

export const hasEdit = (text, { mark }) => text.includes(` ${mark} = `);

/** Keeps both sides of each conflict. */
export const resolved = (text) =>
  [...new Set(linesOf(text).filter((line) => !/^[<=>]{7}/.test(line)))].join('');
