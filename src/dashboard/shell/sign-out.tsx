import type { VNode } from 'preact';
import { token, tokenNeed } from '../data/api.js';
import { forgetAll } from '../data/stored.js';

const otherTabs = new BroadcastChannel('agent-mail sign-out');

function leave(): void {
  forgetAll();
  location.reload();
}
otherTabs.onmessage = leave;

function signOut(): void {
  otherTabs.postMessage(null);
  leave();
}

/** Also once a token has been refused, as the name and the drafts are still here. */
export const SignOut = (): VNode | null =>
  token.value || tokenNeed.value === 'refused' ? <button onClick={signOut}>Sign out</button> : null;
