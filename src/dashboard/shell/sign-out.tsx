import type { VNode } from 'preact';
import { token, tokenNeed } from '../data/api.js';
import { forgetAll, forgetTab, hasMissedSignOut } from '../data/stored.js';

const otherTabs = new BroadcastChannel('agent-mail sign-out');

function leave(): void {
  document.body.hidden = true;
  forgetTab();
  location.reload();
}
otherTabs.onmessage = leave;
// Back can bring a page out of the browser's cache, with all that it had in memory.
addEventListener('pageshow', () => hasMissedSignOut() && leave());

function signOut(): void {
  forgetAll();
  otherTabs.postMessage(null);
  leave();
}

/** Also once a token has been refused, as the name and the drafts are still here. */
export const SignOut = (): VNode | null =>
  token.value || tokenNeed.value === 'refused' ? <button onClick={signOut}>Sign out</button> : null;
