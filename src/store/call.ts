import type { Principal } from '../core/operation.js';
import type { Assumptions } from './assumptions.js';
import type { Wanted } from './lookups.js';
import type { Transaction } from './transaction.js';

export interface ProjectRef {
  id: number;
  name: string;
}

/** Identifies a write across its retries. */
export interface RetryKey {
  key: string;
  inputHash: string;
}

/** What an operation is given besides its input. */
export interface Call {
  principal: Principal;
  /** Aborts when the caller hangs up or its token is revoked. */
  readonly signal: AbortSignal;
  /** The size of the request, which bounds the write queue. */
  bytes: number;
  retry?: RetryKey;
  /** Whether the caller gave this field, as its input does not tell that from a default. */
  gave(field: string): boolean;
  /** The request's bytes, for an operation that takes an upload. */
  upload?: AsyncIterable<Buffer>;
  assumptions: Assumptions;
  /** What any write of this call looks up: its own agent. */
  needs: Wanted[];
  /** What any write of this call does first. */
  prelude?: (tx: Transaction) => Promise<void>;
}

export interface ProjectCall extends Call {
  project: ProjectRef;
}
