// Makes Node take this machine for another. Each file in $STAND_IN changes one thing, from the moment that it is written.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');

const fileOf = (name) => `${process.env.STAND_IN}/${name}`;
const read = (name) => (fs.existsSync(fileOf(name)) ? fs.readFileSync(fileOf(name), 'utf8') : '');

const [{ hostname }, { now }, { execFileSync }] = [{ ...os }, Date, { ...childProcess }];
if (read('platform')) Object.defineProperty(process, 'platform', { value: read('platform') });
os.hostname = () => read('host') || hostname();
Date.now = () => now() + Number(read('ahead-ms'));
childProcess.execFileSync = (program, ...rest) => {
  if (program === 'ps') fs.appendFileSync(fileOf('ps-runs'), '.');
  if (program === 'ps' && (read('forbids-ps') || process.env.FORBIDS_PS))
    throw Object.assign(new Error('spawnSync ps EPERM'), { code: 'EPERM' });
  return execFileSync(program, ...rest);
};
require('node:module').syncBuiltinESMExports();
