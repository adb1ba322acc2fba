import { schemaOf } from '../core/input.js';
import type { OperationSummary } from '../core/operation-summary.js';
import type { Catalogue } from '../store/catalogue.js';

export function describeOperations({ operations }: Catalogue): OperationSummary[] {
  return operations.map(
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
