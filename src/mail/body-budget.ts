import { cut } from '../core/text.js';

/** What the bodies of one page share, so that a backlog cannot flood an agent's context. */
export const PAGE_CHARACTERS = 16_000;
/** A page of whole bodies stops growing here, so that large messages cannot fill memory. */
export const FULL_PAGE_BYTES = 4 * 1024 * 1024;

/** Makes a page of rows that were fetched with `limit + 1`, through `pageColumns`. */
export function pageOfMessages<T extends { body_md: string }>(
  rows: T[],
  { limit, full }: { limit: number; full: boolean },
): { messages: (T & { body_truncated: boolean })[]; has_more: boolean } {
  const page = rows.slice(0, limit).filter(({ body_md }) => body_md !== null);
  const share = full ? Infinity : Math.floor(PAGE_CHARACTERS / page.length);
  const messages = page.map((message) => {
    const body_md = cut(message.body_md, share);
    return { ...message, body_md, body_truncated: body_md.length < message.body_md.length };
  });
  return { messages, has_more: rows.length > page.length };
}
