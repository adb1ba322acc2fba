import type { ComponentChildren, VNode } from 'preact';
import { hrefOf, navigate, type Place } from '../place/route.js';

interface Props {
  to: Place;
  class?: string;
  title?: string;
  isCurrent?: boolean;
  style?: Record<string, string>;
  children?: ComponentChildren;
}

/** A real link, so it can be copied or opened in a new tab; a plain click loads no page. */
export function Link({ to, isCurrent, ...attributes }: Props): VNode {
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  };
  return (
    <a
      {...attributes}
      href={hrefOf(to)}
      aria-current={isCurrent ? 'page' : undefined}
      onClick={follow}
    />
  );
}

export const AgentLink = ({ name }: { name: string }): VNode => (
  <Link class="name" to={{ agent: name }}>
    {name}
  </Link>
);
