const PREFIX = /^resource[:：]/i;

/** The name in a path such as `resource:dev-db`, which stands for no file. */
export const resourceIn = (path: string): string | undefined =>
  PREFIX.test(path) ? path.replace(PREFIX, '').trim() : undefined;

/** Whether a file of this name must be written with `./` before it. */
export const needsGuard = (path: string): boolean => /^(!|~\/)/.test(path) || PREFIX.test(path);
