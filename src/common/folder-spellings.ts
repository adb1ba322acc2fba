/** A Windows drive as WSL, Cygwin or Git Bash mounts it. */
const MOUNTED_DRIVE = /^(?:\/mnt|\/cygdrive)?\/([a-z])(?:\/|$)/i;
const DRIVE = /^([a-z]):(?:\/|$)/i;
/** A folder inside WSL, as Windows sees it. */
const WSL_SHARE = /^\/+(?:\?\/UNC\/)?wsl(?:\$|\.localhost)\/[^/]+(?:\/|$)/i;

export const withoutWslShare = (path: string): string => path.replace(WSL_SHARE, '/');

/** The same text for each spelling of a path with forward slashes. It is for comparing. */
export const commonSpelling = (path: string): string =>
  withoutWslShare(path).replace(MOUNTED_DRIVE, (_, drive: string) => `${drive.toUpperCase()}:/`);

/** The ways in which Windows, WSL, Git Bash and Cygwin write this path, the given one first. */
export function spellingsOf(path: string): string[] {
  const common = commonSpelling(path);
  const drive = DRIVE.exec(common)?.[1]!.toLowerCase();
  const mounts = drive === undefined ? [] : ['/mnt', '', '/cygdrive'];
  const mounted = mounts.map((at) => `${at}/${drive}${common.slice(2)}`.replace(/\/$/, ''));
  return [...new Set([path, common, ...mounted])];
}
