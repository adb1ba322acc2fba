import type { ComponentChild, VNode } from 'preact';

/** A path is never cut, as its end matters most. It breaks after a slash. */
export const Path = ({ of }: { of: string }): VNode => (
  <code class="path">
    {of.split(/(?<=\/)/).map((name, at): ComponentChild => [at > 0 && <wbr />, name])}
  </code>
);

interface Props {
  of: string[];
  most?: number;
  /** There may be more than these, so they are not counted. */
  isCut?: boolean;
}

export function Paths({ of, most = 3, isCut = false }: Props): VNode {
  return (
    <>
      {of.slice(0, most).map((path, at) => [at > 0 && ', ', <Path of={path} />])}
      {of.length > most && (
        <span title={of.slice(most).join('\n')}>
          {isCut ? ' and more' : ` +${of.length - most}`}
        </span>
      )}
    </>
  );
}
