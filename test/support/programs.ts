import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { tempFolder } from './processes.js';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/** PATH may have several gits. These names ask for one by its minor version. */
const GITS = { 'git with reftable': (minor) => minor >= 45, 'git 2.28': (minor) => minor === 28 };

function minorOf(git) {
  const [, major, minor] = /(\d+)\.(\d+)/.exec(execFileSync(git, ['--version']));
  return major > 2 ? Infinity : Number(minor);
}

/** The path of an installed program, if there is one. */
export function findProgram(name) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort().reverse() : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
    ...process.env.PATH.split(delimiter),
    '/usr/sbin',
  ];
  return folders
    .map((folder) => join(folder, GITS[name] ? 'git' : name))
    .find((path) => existsSync(path) && (!GITS[name] || GITS[name](minorOf(path))));
}

/** Spawn options for a server that refuses to run as root, with a folder that it owns. */
export function unprivileged() {
  const cwd = tempFolder();
  if (process.getuid?.() !== 0) return { cwd };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  chownSync(cwd, uid, gid);
  return { cwd, uid, gid };
}
