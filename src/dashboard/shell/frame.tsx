import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { Link } from '../parts/link.js';
import { Notice } from '../parts/notice.js';
import { route } from '../place/route.js';
import { SignOut } from './sign-out.js';

interface Props {
  title: string;
  /** How many messages wait for the person. */
  count?: number;
  bar?: ComponentChildren;
  banner?: ComponentChildren;
  children: ComponentChildren;
}

/** What every page has: the top bar, and a title that tells tabs and history entries apart. */
export function Frame({ title, count, bar, banner, children }: Props): VNode {
  const main = useRef<HTMLElement>(null);
  // Other effects wait for a frame, which a hidden tab does not draw.
  useLayoutEffect(() => {
    document.title = `${count ? `(${count}) ` : ''}${title} · agent-mail`;
  }, [title, count]);
  // A followed link may be gone, and with it the place from which Tab would go on.
  const here = route.value;
  const firstRoute = useRef(here);
  useEffect(() => {
    if (here !== firstRoute.current && document.activeElement === document.body)
      main.current?.focus({ preventScroll: true });
  }, [here]);
  return (
    <>
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <div class="top">
        <header class="top-bar">
          <Link class="brand" title="All projects" to={{ project: undefined, view: 'projects' }}>
            <img src="icon.svg" alt="" width={20} height={20} />
            <span>agent-mail</span>
          </Link>
          {bar ?? <span class="grow" />}
          <SignOut />
        </header>
        {banner}
      </div>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
      <Notice />
    </>
  );
}
