import { paginate } from '../common/collections.js';
import { cut } from '../common/text.js';
import { LIMITS } from '../protocol/limits.js';
import type { Addressees } from './addressing.rules.js';

/** What the bodies of one page share, so that a backlog cannot flood an agent's context. */
export const PAGE_CHARACTERS = 16_000;
/** A page of whole bodies stops growing here, so that large messages cannot fill memory. */
export const FULL_PAGE_BYTES = 4 * 1024 * 1024;

/** As `paginate`, but it ends early where its rows name too many agents. It has at least one row. */
export function pageOfNames<T>(
  rows: T[],
  limit: number,
  namesIn: (row: T) => number,
): { page: T[]; has_more: boolean } {
  let names = 0;
  const excess = rows.findIndex((row) => (names += namesIn(row)) > LIMITS.recipientsPerPage);
  return paginate(rows, excess < 0 ? limit : Math.min(limit, Math.max(1, excess)));
}

export const recipientCount = ({ to, cc }: Addressees): number => to.length + cc.length;

/** Makes a page of rows that were fetched with `limit + 1`, through `pageBody`. */
export function pageOfMessages<T extends Addressees & { body_md: string }>(
  rows: T[],
  { limit, full }: { limit: number; full: boolean },
): { messages: (T & { body_truncated: boolean })[]; has_more: boolean } {
  const page = pageOfNames(rows, limit, recipientCount).page.filter(
    ({ body_md }) => body_md !== null,
  );
  const share = full ? Infinity : Math.floor(PAGE_CHARACTERS / page.length);
  const messages = page.map((message) => {
    const body_md = cut(message.body_md, share);
    return { ...message, body_md, body_truncated: body_md.length < message.body_md.length };
  });
  return { messages, has_more: rows.length > page.length };
}
