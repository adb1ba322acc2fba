import { join } from 'node:path';
import express, { type RequestHandler } from 'express';
import { PACKAGE_ROOT } from '../../protocol/version.js';

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/** Swagger UI draws its icons from data: addresses. */
const DOCS_POLICY = POLICY.replace("img-src 'self'", "img-src 'self' data:");

/** The dashboard and /docs. They hold no data, so they need no token, and they load nothing from elsewhere. */
export function staticPages(): RequestHandler {
  const folder = join(PACKAGE_ROOT, 'dist', 'public');
  return express.static(folder, {
    setHeaders: (response, path) =>
      void response.set({
        'content-security-policy': path.startsWith(join(folder, 'docs')) ? DOCS_POLICY : POLICY,
        'x-frame-options': 'DENY',
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'same-origin',
      }),
  });
}
