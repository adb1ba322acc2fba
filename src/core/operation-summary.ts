import type { HttpRoute } from '../protocol/route.js';
import type { InputSchema } from './input.js';

/** An operation as plain data. The build writes the list of them to dist/operations.json. */
export interface OperationSummary extends HttpRoute {
  name: string;
  description: string;
  access: 'public' | 'read' | 'write' | 'admin';
  /** The field that names the agent who calls. */
  actor?: string;
  /** Whether MCP offers it. */
  tool: boolean;
  input: InputSchema;
}
