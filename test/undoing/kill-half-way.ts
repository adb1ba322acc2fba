import { eventually } from '../support/processes.js';
import { startService } from '../support/service.js';

/**
 * Begins `work` on a new instance, stalls it at its first DELETE on `table`, and kills the instance
 * once its log shows `progress`. No other instance may be running.
 */
export async function killHalfWay({ settings, sql }, table, progress, work) {
  await sql(`
    CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(9); RETURN NULL; END $$;
    CREATE TRIGGER stall AFTER DELETE ON agent_mail.${table} EXECUTE FUNCTION stall()`);
  const service = await startService(settings);
  const outcome = work(service).then(
    () => 'answered',
    () => 'cut',
  );
  await eventually(() => progress.test(service.program.stdout));
  await service.program.stop();
  expect(await outcome).toBe('cut');
  await sql(`DROP TRIGGER stall ON agent_mail.${table}`);
}
