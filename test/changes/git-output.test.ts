import { chmodSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { Value } from '@sinclair/typebox/value';
import fc from 'fast-check';
import { FileChange } from '../../src/changes/changes.answers.js';
import { compare } from '../../src/cli/changes/comparison.js';
import { Repository } from '../../src/cli/changes/repository.js';
import { Survey } from '../../src/cli/changes/survey.js';
import { newChanges } from '../../src/cli/checkout/new-changes.js';
import { findCheckout } from '../../src/cli/checkout/checkout.js';
import { gitIn } from '../../src/cli/checkout/git.js';
import { Workbench, write } from '../cli/workbench.js';
import { FUZZ_RUNS, madeOf } from '../support/fuzzing.js';

const bench = new Workbench();

const name = madeOf([...' \t\n\r"\'\\*?[]:!#-=@,;文é😀\x7f\x01', ' b/', 'a/', '\\303', ' -> '], 4);
/** Lines that could pass for git's own. */
const line = madeOf(
  [
    ...['diff --git a b', '@@ -1 +1 @@', '\\ No newline at end of file', '--- a', '+++ b', '-- '],
    ...['rename from x', 'index 1..2', 'new file', 'Binary files a and b differ', 'f'.repeat(40)],
    ...['\r', '\f', '\u2028', ' ', '+', '-', 'ÿ', '文', 'x'],
  ],
  2,
);
const text = fc.array(line, { maxLength: 6 }).map((lines) => lines.join('\n'));
const file = fc.record({
  name,
  newName: name,
  before: text,
  after: text,
  fate: fc.constantFrom('edit', 'edit', 'add', 'delete', 'move', 'chmod', 'link', 'binary'),
});

const linesOf = (whole) => whole.split(/(?<=\n)/).filter(Boolean);

/** Each file has a line of its own, so that git takes no two for one. */
function changed(files) {
  const own = (at, body) => `${`file ${at} `.repeat(99)}\n${body}`;
  const cases = files.map(({ name, newName, before, after, fate }, at) => ({
    fate,
    path: `${name}${at}`.replace(/^\//, ''),
    to: `moved ${newName.replaceAll('/', '')}${at}`,
    before: own(at, before),
    after: own(at, `${after}changed`),
  }));
  const first = cases.filter(({ fate }) => fate !== 'add').map((each) => [each.path, each.before]);
  const root = bench.repository({ kept: '', ...Object.fromEntries(first) });
  for (const { fate, path, to, after } of cases) {
    if (['delete', 'link'].includes(fate)) rmSync(join(root, path));
    if (fate === 'link') symlinkSync('kept', join(root, path));
    if (fate === 'move') renameSync(join(root, path), join(root, to));
    if (fate === 'chmod') chmodSync(join(root, path), 0o755);
    if (['edit', 'add'].includes(fate)) write(root, { [path]: after });
    if (fate === 'binary') write(root, { [path]: `\0${after}` });
  }
  return { root, cases };
}

const KINDS = { edit: 'edited', move: 'edited', add: 'added', delete: 'deleted' };

it('reads any names and lines as they are, whether or not they are committed', () => {
  const property = fc.property(fc.array(file, { minLength: 8, maxLength: 12 }), (files) => {
    const { root, cases } = changed(files);
    const checkout = findCheckout(root);
    const read = () => {
      const survey = new Survey(new Repository(checkout, 'project'));
      return compare(survey.history, survey.snapshot({ ignore_changes: [] }), []).files;
    };
    const expectAllIn = (found) => {
      const visible = cases.filter(({ fate }) => fate !== 'chmod');
      expect(found.map(({ path }) => path).sort()).toEqual(visible.map(({ path }) => path).sort());
      for (const { fate, path, to, before, after } of visible) {
        const change = found.find((each) => each.path === path);
        expect(Value.Check(FileChange, JSON.parse(JSON.stringify(change)))).toBe(true);
        expect([change.kind, change.renamed_to]).toEqual([
          KINDS[fate] ?? 'binary',
          fate === 'move' ? to : undefined,
        ]);
        if (fate !== 'edit') continue;
        const patched = change.hunks.reduceRight(
          (lines, { start, removed, new_start, added }) =>
            lines.toSpliced(start, removed, ...linesOf(after).slice(new_start, new_start + added)),
          linesOf(before),
        );
        expect(patched.join('')).toBe(after);
      }
    };
    expectAllIn(read());

    bench.git(root, 'switch', '--create', 'work');
    bench.git(root, 'add', '--all');
    expect(newChanges(gitIn(root), checkout).sort()).toEqual(
      cases.flatMap(({ fate, path, to }) => (fate === 'move' ? [path, to] : path)).sort(),
    );
    bench.git(root, 'commit', '-m', 'Change');
    expectAllIn(read());
  });
  fc.assert(property, { numRuns: FUZZ_RUNS, endOnFailure: true });
});

it("reads a rename and a new file from git's listing as from its patch", () => {
  const root = bench.repository({ 'a.md': 'One\n' });
  const repository = new Repository(findCheckout(root), 'shop');
  bench.git(root, 'switch', '--create', 'work');
  bench.git(root, 'mv', 'a.md', '文档.md');
  write(root, { 'new.md': 'New\n' });
  bench.git(root, 'add', '.');
  bench.git(root, 'commit', '-m', 'Change');
  write(root, { 'new.md': 'Newer\n' });
  const { files, base } = new Survey(repository).snapshot({ ignore_changes: [] });
  const listed = repository.listing([base]);
  expect(listed.map(({ path }) => path).sort()).toEqual(['a.md', 'new.md']);
  expect(listed.find(({ renamed_to }) => renamed_to)).toEqual(
    files.find(({ renamed_to }) => renamed_to),
  );
});

it('asks again for a commit that it lacked, as a fetch may have brought it', () => {
  const [root, other] = [bench.repository(), bench.repository({ other: '' })];
  const commit = bench.git(other, 'rev-parse', 'HEAD').trim();
  const { history } = new Survey(new Repository(findCheckout(root), 'shop'));
  expect(history.listing('HEAD', commit)).toBeUndefined();
  bench.git(root, 'fetch', other);
  history.nextRound();
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  expect(history.listing('HEAD', commit)).toHaveLength(2);
  clock.mockRestore();
});
