import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, tempFolder } from '../support/processes.js';
import { clonesOf } from './clones.js';
import { read, write } from './workbench.js';

/** It fails if a name in uses/ is not in the file `defined`, and notes each tree that it begins and passes. */
const checkNoting = (notes, seconds) => `PATH=$PATH:/usr/bin:/bin
tree=$(git rev-parse HEAD^{tree})
echo $tree >> ${notes}/begun
sleep ${seconds}
while [ -e ${notes}/gate ]; do sleep 0.05; done
for name in $(cat uses/*); do grep -qx $name defined || { echo "undefined: $name"; exit 1; }; done
echo $tree >> ${notes}/passed
`;

/** Clones of a repository that has a check. */
export async function landingTeam(service, names, { seconds = 0, settings } = {}) {
  const notes = tempFolder();
  const files = {
    'check.sh': checkNoting(notes, seconds),
    defined: 'total\n',
    'uses/first': 'total\n',
  };
  const team = await clonesOf(service, names, {
    files,
    settings: { check: 'sh check.sh', ...settings },
  });
  const { origin, project } = team;
  const noted = (name) =>
    existsSync(join(notes, name)) ? read(notes, name).trim().split('\n') : [];
  return {
    ...team,
    notes,
    noted,
    /** No check ends until `letGo`. */
    holdChecks: () => write(notes, { gate: '' }),
    letGo: () => rmSync(join(notes, 'gate')),
    untilBegun: (count) => eventually(() => noted('begun').length >= count, 60_000),
    untilInLine: (count) =>
      eventually(async () => (await project.get('landings')).line.length >= count, 60_000),
    onMain: () => origin.git('ls-tree', '-r', '--name-only', 'main').split('\n'),
    refs: () => origin.git('for-each-ref', '--format=%(refname)').split('\n'),
    /** The commits that main has stood at since the start, and whose trees no check has passed. */
    unchecked: () =>
      [...origin.git('log', '--walk-reflogs', '--format=%H %T', 'main').matchAll(/(\w+) (\w+)/g)]
        .filter(
          ([, commit, tree]) =>
            !noted('passed').includes(tree) && origin.git('rev-list', '--count', commit) !== '1',
        )
        .map(([, commit]) => commit),
  };
}

export async function outcomeOf(program) {
  return { code: await program.exited, output: program.output };
}
