import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FieldOf, OperationName } from '../../api/contract.js';
import type { FieldSchema } from '../../core/field-kinds.js';
import type { OperationSummary } from '../../core/operation-summary.js';
import { PACKAGE_ROOT } from '../../protocol/version.js';

export interface KnownOperation extends OperationSummary {
  name: OperationName;
  actor?: FieldOf;
}

export const OPERATIONS = JSON.parse(
  readFileSync(join(PACKAGE_ROOT, 'dist/operations.json'), 'utf8'),
) as KnownOperation[];

export const operationNamed = (name: OperationName): KnownOperation =>
  OPERATIONS.find((operation) => operation.name === name)!;

export const fieldsOf = ({ input }: OperationSummary): [FieldOf, FieldSchema][] =>
  Object.entries(input.properties) as [FieldOf, FieldSchema][];

export const takes = ({ input }: OperationSummary, field: FieldOf): boolean =>
  field in input.properties;

export const requires = ({ input }: OperationSummary, field: FieldOf): boolean =>
  input.required.includes(field);
