import type { VNode } from 'preact';
import { excerpt } from '../../common/text.js';

/** Free text that follows a name or a path on its line. */
export function Reason({ text }: { text?: string | null }): VNode | null {
  if (!text) return null;
  return (
    <>
      {' · '}
      <bdi title={text}>{excerpt(text, 100)}</bdi>
    </>
  );
}
