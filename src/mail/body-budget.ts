import { cut } from '../core/text.js';

/** What the bodies of one page share, so that a backlog cannot flood an agent's context. */
export const PAGE_CHARACTERS = 16_000;

export function shareBodies<T extends { body_md: string }>(
  page: T[],
  full: boolean,
): (T & { body_truncated: boolean })[] {
  const share = full ? Infinity : Math.floor(PAGE_CHARACTERS / page.length);
  return page.map((message) => {
    const body_md = cut(message.body_md, share);
    return { ...message, body_md, body_truncated: body_md.length < message.body_md.length };
  });
}
