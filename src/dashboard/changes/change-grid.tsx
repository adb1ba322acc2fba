import type { VNode } from 'preact';
import type { Collision } from '../../changes/changes.answers.js';
import { keyOfSide } from '../../protocol/conflicts.js';
import { Path } from '../parts/paths.js';
import { useFirst } from '../parts/rows.js';
import { AuthorName, branchOf } from './conflict-row.js';
import { type FileRow, type Mark, markOf, MARKS, type Picture } from './picture.rules.js';

/** With less of the window than this for each, the columns' names are turned on end. */
const COLUMN_PIXELS = 170;

const MEANINGS: Record<Mark, [sign: string, words: string]> = {
  conflict: ['✕', 'will conflict'],
  stale: ['!', 'changed on its target since'],
  unknown: ['?', 'could not be compared'],
  changed: ['', 'changed'],
};

const Sign = ({ mark, title = MEANINGS[mark][1] }: { mark: Mark; title?: string }): VNode => (
  <span class={`sign ${mark}`} role="img" aria-label={title} title={title}>
    {MEANINGS[mark][0]}
  </span>
);

const rangesOf = ({ lines }: Collision): string =>
  lines.map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(', ');

function describe(collision: Collision): string {
  const { kind, agent_name, branch, lines } = collision;
  const where = lines.length > 0 ? `, lines ${rangesOf(collision)}` : '';
  return `${MEANINGS[kind][1]}: ${agent_name ? `${agent_name} on ` : ''}${branch}${where}`;
}

/** The classes that draw a cell's part of a line from the first of these marks to the last. */
function lineThrough(marks: boolean[], at: number, name: string): string {
  const [first, last] = [marks.indexOf(true), marks.lastIndexOf(true)];
  const left = at > first && at <= last ? `${name}-left` : '';
  return at >= first && at < last ? `${left} ${name}-right` : left;
}

function Row({ file: { path, worst, cells }, keys }: { file: FileRow; keys: string[] }): VNode {
  const changed = keys.map((key) => cells.has(key));
  const conflicting = keys.map((key) => markOf(cells.get(key) ?? []) === 'conflict');
  return (
    <tr class={worst}>
      <th scope="row">
        <Path of={path} />
      </th>
      {keys.map((key, at) => {
        const own = cells.get(key);
        return (
          <td
            class={`${lineThrough(changed, at, 'shared')} ${lineThrough(conflicting, at, 'conflict')}`}
          >
            {own && <Sign mark={markOf(own)} title={own.map(describe).join('\n') || undefined} />}
          </td>
        );
      })}
    </tr>
  );
}

export function ChangeGrid({ checkouts, files }: Picture): VNode {
  const [shown, more] = useFirst(files, [40, 'changed files']);
  const columns = checkouts.filter((checkout) =>
    shown.some(({ cells }) => cells.has(keyOfSide(checkout))),
  );
  const keys = columns.map(keyOfSide);
  return (
    <>
      <div class="change-grid" tabIndex={0} role="group" aria-label="Files and who changes them">
        <table class={columns.length * COLUMN_PIXELS > innerWidth ? 'crowded' : undefined}>
          <thead>
            <tr>
              <td />
              {columns.map((checkout) => (
                <th key={keyOfSide(checkout)} scope="col">
                  <div>
                    <AuthorName {...checkout} /> <bdi class="detail">{branchOf(checkout)}</bdi>
                  </div>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((file) => (
              <Row key={file.path} file={file} keys={keys} />
            ))}
          </tbody>
        </table>
      </div>
      {more}
      <p class="legend">
        {MARKS.map((mark) => (
          <span>
            <span aria-hidden="true">
              <Sign mark={mark} />
            </span>{' '}
            {MEANINGS[mark][1]}
          </span>
        ))}
      </p>
    </>
  );
}
