import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { token } from '../data/api.js';
import { Link } from '../parts/link.js';
import { route } from '../route.js';

interface Props {
  title: string;
  bar?: ComponentChildren;
  banner?: ComponentChildren;
  children: ComponentChildren;
}

function signOut(): void {
  token.value = undefined;
  location.reload();
}

/** What every page has: the top bar, and a title that tells tabs and history entries apart. */
export function Frame({ title, bar, banner, children }: Props): VNode {
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${title} · agent-mail`;
  }, [title]);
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
          {token.value && <button onClick={signOut}>Sign out</button>}
        </header>
        {banner}
      </div>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
    </>
  );
}
