import { basename, isAbsolute, join, resolve } from 'node:path';
import { needsGuard } from '../../protocol/resource.js';
import { namesOf } from '../checkout/file-names.js';
import type { Project } from '../checkout/project.js';
import { operationNamed, takes, type KnownOperation } from '../service-client/known-operations.js';
import type { Input } from '../service-client/routes.js';
import { below, isFolder, onThisDisk, realPath, statOf, withRealFolder } from '../system/disk.js';

function withinProject(project: Project, path: string): string | undefined {
  const names = namesOf(path, project);
  return names.find((name) => name.project.name === project.name)?.path;
}

/** A backslash before a bracket may be an escape, which is for the service to tell. */
const withSlashes = (typed: string): string => typed.replace(/\\(?![[\]()])/g, '/');

interface Reading {
  pattern: string;
  isFile?: boolean;
}

/** A path or glob typed in `cwd`, as the service takes it. What it must refuse is left as typed. */
function read(project: Project, cwd: string, typed: string): Reading {
  const text = onThisDisk(withSlashes(typed));
  const isForeign = /^[a-z]:\//i.test(text) && !isAbsolute(text);
  if (!project.root || isForeign || needsGuard(text.trim()) || text.trim() === '')
    return { pattern: typed };
  const isInside = withinProject(project, join(realPath(cwd), 'file')) !== undefined;
  const path = resolve(isInside ? realPath(cwd) : project.root, text);
  // A link goes by the name of what it points to, unless that lies outside.
  const inner =
    withinProject(project, realPath(path)) ??
    withinProject(project, withRealFolder(path)) ??
    below(project.root, path);
  if (inner === undefined) return { pattern: path };
  // The service would take a folder such as next.js for a file.
  const needsSlash = text.endsWith('/') || (isFolder(path) && /.\./.test(basename(inner)));
  const guarded = needsGuard(`${inner}/`) ? `./${inner}` : inner;
  if (needsSlash && inner !== '.') return { pattern: `${guarded}/` };
  // And a file such as gradlew for a folder.
  const hasExtension = /[^/]\.[a-z\d]+$/.test(inner);
  return { pattern: guarded, isFile: !hasExtension && statOf(path)?.isFile() };
}

/** The input with its `path` or `paths` made relative to the project's root, and its `files`. */
export function withProjectPaths(
  operation: KnownOperation,
  project: Project,
  cwd: string,
  input: Input,
): Input {
  const files: string[] = [];
  const convert = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(convert);
    if (typeof value !== 'string') return value;
    const { pattern, isFile } = read(project, cwd, value);
    if (isFile) files.push(pattern);
    return pattern;
  };
  const converted = { ...input };
  for (const field of ['path', 'paths'] as const) {
    if (field in input) converted[field] = convert(input[field]);
  }
  // A plan is written once, for any folder, so its paths are from the root.
  if (operation.name === 'plan_tasks' && Array.isArray(input.tasks))
    converted.tasks = input.tasks.map((task: unknown) =>
      task instanceof Object && 'paths' in task
        ? withProjectPaths(operationNamed('create_task'), project, project.root ?? cwd, task)
        : task,
    );
  // In order, as a retry must have the same input.
  if (files.length > 0 && takes(operation, 'files')) converted.files = files.sort();
  return converted;
}
