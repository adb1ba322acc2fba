import { ProtocolError, ProtocolErrorCode, Server, type Tool } from '@modelcontextprotocol/server';
import { nearNames } from '../common/near-names.js';
import { quote } from '../common/text.js';
import type { OperationSummary } from '../core/operation-summary.js';
import { didYouMean, hintOf } from '../protocol/next-step.js';
import type { ProblemBody } from '../protocol/problem.js';
import { VERSION } from '../protocol/version.js';
import { INSTRUCTIONS, TOOL_WORDING } from '../wording/hints.js';
import { BRIEF } from './brief-style.js';
import { FULL, LONGEST_WAIT_SECONDS, type Style } from './style.js';

export type ToolResult = { answer: object } | { problem: ProblemBody };

export interface ToolRequest {
  id: unknown;
  signal: AbortSignal;
  _meta?: Record<string, unknown>;
}

export type CallOperation = (
  operation: OperationSummary,
  input: Record<string, unknown>,
  request: ToolRequest,
) => Promise<ToolResult>;

function toolOf(operation: OperationSummary, style: Style): Tool | undefined {
  const { name, method } = operation;
  const described = style.describe(operation) as
    Pick<Tool, 'description' | 'inputSchema'> | undefined;
  return (
    described && {
      name,
      ...described,
      annotations: {
        readOnlyHint: method === 'GET',
        destructiveHint: name === 'force_release_files',
        openWorldHint: false,
      },
    }
  );
}

function inputOf(toolArguments: Record<string, unknown>): Record<string, unknown> {
  // Gemini CLI adds wait_for_previous for its own scheduler.
  const { wait_for_previous, ...input } = toolArguments;
  return Number(input.wait) > LONGEST_WAIT_SECONDS
    ? { ...input, wait: LONGEST_WAIT_SECONDS }
    : input;
}

/**
 * The operations as MCP tools, over any transport. It is the SDK's low-level server because the
 * operations check their own input, more leniently and with better errors than a schema would.
 */
export function createToolServer(
  operations: OperationSummary[],
  call: CallOperation,
  { brief = false } = {},
): Server {
  const style = brief ? BRIEF : FULL;
  const tools = operations.filter(({ tool }) => tool);
  const server = new Server(
    { name: 'agent-mail', version: VERSION },
    { capabilities: { tools: {} }, instructions: tools.length > 0 ? INSTRUCTIONS : undefined },
  );
  server.setRequestHandler('tools/list', () => ({
    tools: tools.flatMap((tool) => toolOf(tool, style) ?? []),
  }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const operation = tools.find(({ name }) => name === params.name);
    if (operation) {
      const input = style.complete(operation.name, inputOf(params.arguments ?? {}));
      const result = await call(operation, input, context.mcpReq);
      if ('answer' in result) return style.answer(operation.name, result.answer, input);
      const hint = hintOf(result.problem, TOOL_WORDING);
      return { ...style.refusal({ ...result.problem, hint }), isError: true };
    }
    const near = nearNames(
      params.name,
      tools.map(({ name }) => name),
    );
    const hint = `${didYouMean(near)}tools/list has them all.`;
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `No tool is named ${quote(params.name)}. ${hint}`,
    );
  });
  return server;
}
