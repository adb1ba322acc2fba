import { recordNotice } from '../mail/sending.js';
import type { Transaction } from '../store/transaction.js';
import type { Landing } from './landings.answers.js';
import { endLease } from './landings.queries.js';
import { type End, ended, landingEvent, outcomeNotice } from './landings.rules.js';

export function recordEnd(tx: Transaction, before: Landing, end: End): Landing {
  const landing = ended(before, end, tx.now);
  tx.record([landingEvent('landing.ended', landing)]);
  tx.effect(endLease(tx.projectId, landing.id));
  const notice = outcomeNotice(landing);
  if (notice) recordNotice(tx, notice);
  return landing;
}
