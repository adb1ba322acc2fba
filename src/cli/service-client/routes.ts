// The operations without their fields, which are most of the bytes and which no hook needs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FieldOf, OperationName } from '../../api/contract.js';
import type { HttpRoute } from '../../protocol/route.js';
import { PACKAGE_ROOT } from '../../protocol/version.js';

/** The input of an operation that is chosen at run time. The service checks its values. */
export type Input = Partial<Record<FieldOf, unknown>>;

export interface Route extends HttpRoute {
  name: OperationName;
  tool?: boolean;
  /** The field that names the caller. */
  actor?: FieldOf;
}

export const ROUTES = JSON.parse(
  readFileSync(join(PACKAGE_ROOT, 'dist/routes.json'), 'utf8'),
) as Route[];

export const routeNamed = (name: OperationName): Route =>
  ROUTES.find((route) => route.name === name)!;

/** The one tool that `init` does not allow in advance, as it takes files from another agent. */
export const ASKS_FIRST: OperationName = 'force_release_files';

export const ALLOWED_TOOLS = ROUTES.filter(({ name, tool }) => tool && name !== ASKS_FIRST).map(
  ({ name }) => name,
);
