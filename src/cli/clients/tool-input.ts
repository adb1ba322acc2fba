export type Payload = Record<string, unknown>;

export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

export const textsAt = (payload: Payload, ...fields: string[]): string[] =>
  fields.flatMap((field) => textOf(payload[field]) ?? []);

/** Some clients give a tool's input as JSON text, and a patch as it is. */
export function objectOf(value: unknown): Payload {
  try {
    return Object(typeof value === 'string' ? JSON.parse(value) : value) as Payload;
  } catch {
    return { input: value };
  }
}

const PATCHED_PATH = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export const patchedPaths = (patch: string): string[] =>
  [...patch.matchAll(PATCHED_PATH)].map(([, path]) => path!.trim());

const listAt = (input: Payload, field: string): unknown[] => [input[field] ?? []].flat();

/** The files that an edit tool is given, under any of the names that clients have for them. */
export function editedPaths(input: Payload): string[] {
  if (input.command === 'view') return [];
  return [
    ...textsAt(input, 'file_path', 'notebook_path', 'filePath', 'path', 'target_file'),
    ...textsAt(input, 'command', 'input', 'patch', 'patchText').flatMap(patchedPaths),
    ...listAt(input, 'files').flatMap((file) => textOf(file) ?? []),
    ...listAt(input, 'replacements').flatMap((each) => textsAt(objectOf(each), 'filePath')),
  ];
}

export const shellFolderOf = (input: Payload): string =>
  textsAt(input, 'workdir', 'dir_path', 'working_directory', 'cwd')[0] ?? '.';
