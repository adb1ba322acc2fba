import envPaths from 'env-paths';

export const USER_FOLDERS = envPaths('agent-mail', { suffix: '' });

/** An environment variable. A blank one counts as not set. */
export const variable = (name: string): string | undefined =>
  process.env[name]?.trim() || undefined;
