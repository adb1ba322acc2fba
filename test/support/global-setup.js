import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tsImport } from 'tsx/esm/api';

export default async function setUp() {
  const { findProgram } = await tsImport('./programs.ts', import.meta.url);
  const missing = ['initdb', 'pgbouncer', 'chromium', 'prlimit', 'jq', 'pre-commit'].filter(
    (name) => !findProgram(name),
  );
  if (missing.length > 0 && !process.env.CI) {
    console.warn(`\nNot installed: ${missing.join(', ')}. The tests that need them are skipped.`);
  }

  const template = mkdtempSync(join(tmpdir(), 'agent-mail-template-'));
  process.on('exit', () => rmSync(template, { recursive: true, force: true }));
  const { openEmbeddedDatabase } =
    await import('../../dist/src/store/embedded/embedded-database.js');
  await (await openEmbeddedDatabase(template, () => {})).close();
  process.env.TEST_DATA_TEMPLATE = template;
}
