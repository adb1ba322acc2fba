import { schemaOf } from '../core/input.js';
import type { OperationSummary } from '../core/operation-summary.js';
import { OPERATIONS } from '../core/operation.js';

export function describeOperations(): OperationSummary[] {
  return OPERATIONS.map(
    ({ name, method, path, description, access, actor, tool = false, input }) => ({
      name,
      method,
      path,
      description,
      access,
      actor,
      tool,
      input: schemaOf(input),
    }),
  );
}
