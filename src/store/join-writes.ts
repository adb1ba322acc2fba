import { Parameters, type Statement } from './sql.js';

function asOne(writes: Statement[]): Statement {
  const parameters = new Parameters();
  const parts = writes.map(({ text, values = [] }, index) => {
    const placeholders = values.map((value) => parameters.add(value));
    const renumbered = text.replace(/\$(\d+)/g, (_, number) => placeholders[Number(number) - 1]!);
    return `write_${index} AS (${renumbered})`;
  });
  return { text: `WITH ${parts.join(', ')} SELECT`, values: parameters.values };
}

/** Makes one statement of neighbouring writes to different tables, which cost less together. */
export function joinWrites(statements: Statement[]): Statement[] {
  const groups: Statement[][] = [];
  for (const statement of statements) {
    const group = groups.at(-1);
    const isIndependent = ({ touches }: Statement): boolean =>
      touches !== undefined && touches !== statement.touches;
    if (statement.touches && group?.every(isIndependent)) group.push(statement);
    else groups.push([statement]);
  }
  return groups.map((group) => (group.length > 1 ? asOne(group) : group[0]!));
}
