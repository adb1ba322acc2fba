import { canonicalName } from '../protocol/project-name.js';
import { pathText, type FieldKind } from './field-kinds.js';

/** A project's name as input. Its faults never echo it, as it may hold a password. */
export const projectName: FieldKind = {
  schema: pathText.schema,
  convert: (raw) => (typeof raw === 'string' && !pathText.fault(raw) ? canonicalName(raw) : raw),
  fault: (value) =>
    pathText.fault(value) ??
    (/^[.~]/.test(value as string)
      ? 'starts with . or ~, which means a different folder to each caller; give the absolute path ($PWD) or the repository'
      : undefined),
};
