// Reports of changes as a checkout would send them.

export const hashOf = (number) => number.toString(16).padStart(12, '0');
export const fileOf = (path, version = 1) => ({ path, kind: 'added', result: hashOf(version) });
export const placeOf = (name) => ({ host: 'laptop', checkout: `/work/${name}` });

export const reportOf = (name, more) => ({
  agent_name: name,
  ...placeOf(name),
  branch: `${name}-branch`,
  target: 'main',
  base: hashOf(0),
  files: [fileOf('a.ts')],
  ...more,
});
export const report = async (project, name, more) =>
  (await project.post('changes/report', reportOf(name, more))).version;

/** What a report says that has met these others in these files. */
export const meeting = (versions, kind = 'conflict', paths = ['a.ts']) => ({
  compared: [versions].flat(),
  collisions: [versions].flat().flatMap((version) =>
    paths.map((path) => ({
      kind,
      path,
      lines: [[3, 4]],
      other: { version, path, lines: [[7, 7]] },
    })),
  ),
});
