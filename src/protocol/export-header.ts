export const EXPORT_FORMAT = 'agent-mail-export';

/** One project's export is version 1, which every release reads. Several in one file are version 2. */
export const EXPORT_VERSIONS = { one: 1, several: 2 } as const;

/** The first line of several exports. The count shows a file that was cut off between two. */
export const headerOfSeveral = (projects: number): string =>
  `${JSON.stringify({ format: EXPORT_FORMAT, version: EXPORT_VERSIONS.several, projects })}\n`;
