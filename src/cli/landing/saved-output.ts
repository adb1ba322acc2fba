import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../checkout/checkout.js';
import { isWithin } from '../system/clock.js';
import { entriesOf, ifPossible, statOf } from '../system/disk.js';
import { landingFolderOf } from './workshop.js';

const KEPT_MS = 14 * 86_400_000;

/** Gives the file, if it could be written. A full disk may be just why the check has failed. */
export function saveOutput(checkout: Checkout, output: string): string | undefined {
  const folder = landingFolderOf(checkout);
  const logs = entriesOf(folder).filter((name) => name.endsWith('.log'));
  const file = join(folder, `check-${Date.now().toString(36)}-${process.pid}.log`);
  return ifPossible(() => {
    for (const log of logs.map((name) => join(folder, name)))
      if (!isWithin(KEPT_MS, statOf(log)?.mtimeMs)) rmSync(log, { force: true });
    writeFileSync(file, output, { mode: 0o600 });
    return file;
  });
}
