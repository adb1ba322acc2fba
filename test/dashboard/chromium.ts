import { chromium } from 'playwright-core';
import { findProgram } from '../support/programs.js';

export function launchChromium({ keepsPages = false } = {}) {
  const executablePath = findProgram('chromium');
  if (!executablePath) throw new Error('Chromium is not installed: chromium is not on the PATH.');
  // Playwright itself turns off background networking, sync and component updates.
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic'],
    ignoreDefaultArgs: keepsPages ? ['--disable-back-forward-cache'] : [],
  });
}

/** The dashboard's address for a view of a client's project. */
export function addressOf({ url, path }, place = {}) {
  return `${url}/?${new URLSearchParams({ ...(path && { project: path }), ...place })}`;
}
