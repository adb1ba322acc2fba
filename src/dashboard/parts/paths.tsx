import type { ComponentChild, VNode } from 'preact';

/** A path is never cut, as its end matters most. It breaks after a slash. */
export const Path = ({ of }: { of: string }): VNode => (
  <code class="path">
    {of.split(/(?<=\/)/).map((name, at): ComponentChild => [at > 0 && <wbr />, name])}
  </code>
);

export function Paths({ of, most = 3 }: { of: string[]; most?: number }): VNode {
  return (
    <>
      {of.slice(0, most).map((path, at) => [at > 0 && ', ', <Path of={path} />])}
      {of.length > most && <span title={of.slice(most).join('\n')}> +{of.length - most}</span>}
    </>
  );
}
