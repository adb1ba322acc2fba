import { Database } from '../../src/store/database.js';
import { SCRATCH_TABLES, ScratchTable } from '../../src/store/replay/scratch-tables.js';
import { threadsProjection } from '../../src/threads/threads.projection.js';
import { describeInProcess } from '../support/in-process.js';
import { range } from '../support/processes.js';

const sent = (id, thread_id, sender_name, to) => ({
  type: 'message.sent',
  at: '2026-01-01T00:00:00.000Z',
  data: { id, thread_id, sender_name, to, cc: [], subject: 'Why?', body_md: '', importance: 'low' },
});

describeInProcess('a replay', (service) => {
  /** The blocks that 100 answers touch, after so many questions. */
  const costOfAnswersAmong = (count) =>
    service()
      .app.get(Database)
      .withConnection(async (db) => {
        const statementsOf = (events) => threadsProjection.apply(SCRATCH_TABLES, 1, events);
        await db.rows({ text: 'BEGIN' });
        for (const entity of threadsProjection.tables)
          await new ScratchTable(db, 1, entity).create();
        const questions = range(count).map((id) => sent(id, `t${id}`, 'lead', ['api']));
        for (const statement of statementsOf(questions)) await db.rows(statement);
        let blocks = 0;
        const answers = range(100).map((id) => sent(count + id, `t${id}`, 'api', []));
        for (const { text, values } of statementsOf(answers)) {
          const [row] = await db.rows({
            text: `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`,
            values,
          });
          const [{ Plan }] = row['QUERY PLAN'];
          blocks += Plan['Local Hit Blocks'] + Plan['Local Read Blocks'];
        }
        await db.rows({ text: 'ROLLBACK' });
        return blocks;
      });

  it('closes a question as cheaply among 20,000 as among 1,000', async () => {
    const amongFew = await costOfAnswersAmong(1000);
    expect(amongFew).toBeGreaterThan(100);
    expect(await costOfAnswersAmong(20_000)).toBeLessThan(1.5 * amongFew);
  });
});
