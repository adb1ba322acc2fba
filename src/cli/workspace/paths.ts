import { statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Input } from '../service/known-operations.js';
import { findCheckout, realPath } from './checkout.js';
import { projectOf, type Project } from './project.js';

function below(root: string, path: string): string | undefined {
  const inner = relative(root, path);
  const isOutside = inner.split(sep)[0] === '..' || isAbsolute(inner);
  return isOutside ? undefined : inner.replaceAll(sep, '/') || '.';
}

/** Relative to whichever of the project's checkouts holds it: worktrees may lie inside each other. */
async function withinProject(project: Project, path: string): Promise<string | undefined> {
  if (path === project.root) return '.';
  const checkout = findCheckout(dirname(path));
  const isSibling =
    checkout && checkout.root !== project.root && (await projectOf(checkout)).name === project.name;
  const root = isSibling ? checkout.root : project.root;
  return root && below(root, path);
}

/** A backslash before a bracket may be an escape, which is for the service to tell. */
const withSlashes = (typed: string): string => typed.replace(/\\(?![[\]()])/g, '/');

const withRealFolder = (path: string): string => join(realPath(dirname(path)), basename(path));

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The project's names for a file about to be written: two if it is a link, none if it is outside. */
export async function namesOfFile(project: Project, cwd: string, typed: string): Promise<string[]> {
  const path = resolve(cwd, typed.replaceAll('\\', '/'));
  const spellings = new Set([withRealFolder(path), realPath(path)]);
  const names = await Promise.all([...spellings].map((each) => withinProject(project, each)));
  return names.filter((name) => name !== undefined);
}

/** A path or glob typed in `cwd`, as the service takes it. What it must refuse is left as typed. */
async function patternOf(project: Project, cwd: string, typed: string): Promise<string> {
  const text = withSlashes(typed);
  const isForeign = /^[a-z]:\//i.test(text) && !isAbsolute(text);
  if (!project.root || isForeign || /^(!|~\/|\s*$)/.test(text)) return typed;
  const isInside = (await withinProject(project, join(realPath(cwd), 'file'))) !== undefined;
  const path = resolve(isInside ? realPath(cwd) : project.root, text);
  const real = isFolder(path) ? realPath(path) : withRealFolder(path);
  const inner = (await withinProject(project, real)) ?? below(project.root, path);
  if (inner === undefined) return path;
  // The service would take a folder such as next.js for a file.
  const needsSlash = text.endsWith('/') || (isFolder(path) && /.\./.test(basename(inner)));
  const guarded = /^[!~]/.test(inner) ? `./${inner}` : inner;
  return needsSlash && inner !== '.' ? `${guarded}/` : guarded;
}

/** The input with its `path` or `paths` made relative to the project's root. */
export async function withProjectPaths(
  project: Project,
  cwd: string,
  input: Input,
): Promise<Input> {
  const convert = async (value: unknown): Promise<unknown> => {
    if (Array.isArray(value)) return Promise.all(value.map(convert));
    return typeof value === 'string' ? patternOf(project, cwd, value) : value;
  };
  const converted = { ...input };
  for (const field of ['path', 'paths'] as const) {
    if (field in input) converted[field] = await convert(input[field]);
  }
  return converted;
}
