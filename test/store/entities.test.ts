import { jest } from '@jest/globals';
import pg from 'pg';
import { ProjectHead } from '../../src/store/store.entities.js';
import { Database } from '../../src/store/database.js';
import { insertRows, nameOfTable, tableOf } from '../../src/store/tables.js';
import { CATALOGUE } from '../support/catalogue.js';
import { describeInProcess } from '../support/in-process.js';
import { callOperation, OPERATIONS, sampleProject } from '../support/operations.js';

const COLUMNS = `
  SELECT relname AS table, attname AS name, format_type(atttypid, NULL) AS type,
         NOT attnotnull AS is_nullable, attnum = ANY(conkey) AS is_key, attidentity <> '' AS is_generated,
         pg_get_expr(adbin, adrelid) AS default
  FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
  JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
  LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE relnamespace = 'agent_mail'::regnamespace AND relname <> 'migrations' AND attnum > 0 AND NOT attisdropped`;

describeInProcess('the entities', (service) => {
  const database = () => service().app.get(Database);
  const sql = (text) => database().rows({ text });

  it('describe every column of the migrated schema, and no other', async () => {
    const declared = await database().orm(async ({ dataSource: { entityMetadatas, driver } }) =>
      entityMetadatas.flatMap(({ tableName, columns }) =>
        columns.map((column) => ({
          table: tableName,
          name: column.databaseName,
          type: driver.normalizeType(column) + (column.isArray ? '[]' : ''),
          is_nullable: column.isNullable,
          is_key: column.isPrimary,
          is_generated: column.isGenerated,
          default: column.default?.() ?? null,
        })),
      ),
    );
    const byName = (columns) =>
      Object.fromEntries(columns.map((each) => [`${each.table}.${each.name}`, each]));
    expect(byName(declared)).toEqual(byName(await sql(COLUMNS)));
  });

  it('give a column its default when a row leaves it out', async () => {
    const [{ text, values }] = insertRows(tableOf(ProjectHead), [
      { last_event_at: null, last_seq: 7 },
    ]);
    expect(await database().rows({ text: `${text} RETURNING last_seq, counters`, values })).toEqual(
      [{ last_seq: 7, counters: {} }],
    );
  });

  it.each(CATALOGUE.projections.filter(({ onlyReadBy }) => onlyReadBy))(
    'of $name are read by the operations that it lists, and by no other',
    async ({ tables, onlyReadBy }) => {
      const table = `"?agent_mail"?\\."?(${tables.map(nameOfTable).join('|')})\\b`;
      // The projection's own writes are skipped while it is rebuilt, so what they read does not count.
      const named = new RegExp(
        `^(?!\\s*(INSERT INTO|DELETE FROM) ${table})[^]*(FROM|JOIN|,)\\s+${table}`,
      );
      const readers = new Set();
      for (const operation of OPERATIONS.filter(({ access }) => access !== 'admin')) {
        const project = await sampleProject(service());
        const query = jest.spyOn(pg.Client.prototype, 'query');
        await callOperation(project, operation);
        if (query.mock.calls.some(([sent]) => named.test(sent.text ?? sent)))
          readers.add(operation.name);
        query.mockRestore();
      }
      expect(readers).toEqual(new Set(onlyReadBy));
    },
  );
});
