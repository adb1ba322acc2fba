import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { token, tokenNeed } from '../data/api.js';
import { Panel } from '../parts/panel.js';
import { Frame } from './frame.js';

/** The field has no name, so not even a plain submit could put the token in a URL. */
export function TokenPrompt(): VNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);
  const signIn = (event: Event): void => {
    event.preventDefault();
    const typed = field.current!.value.trim();
    // A header cannot carry other characters, and fetch would fail without saying why.
    if (!/^[ -~]+$/.test(typed)) return void (tokenNeed.value = 'refused');
    token.value = typed;
    tokenNeed.value = undefined;
  };
  return (
    <Frame title="Sign in">
      <div class="narrow">
        <Panel title="This service needs a token">
          <form class="form" onSubmit={signIn}>
            <p class="muted">
              Use the admin token, or one made with <code>agent-mail token create</code>. A
              read-only token is enough to look. It is kept in this tab only.
            </p>
            {tokenNeed.value === 'refused' && (
              <p class="failure" role="alert">
                That token was not accepted. It may be mistyped or revoked.
              </p>
            )}
            <div class="fields">
              <label class="inline grow">
                Token
                <input ref={field} required class="grow" type="password" autocomplete="off" />
              </label>
              <button class="primary">Sign in</button>
            </div>
          </form>
        </Panel>
      </div>
    </Frame>
  );
}
