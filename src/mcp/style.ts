import type { CallToolResult } from '@modelcontextprotocol/server';
import type { OperationSummary } from '../core/operation-summary.js';
import type { ProblemBody } from '../protocol/problem.js';

/** Claude Code and Codex give up on a call after a minute. */
export const LONGEST_WAIT_SECONDS = 50;

type Input = Record<string, unknown>;

/** How the operations look as tools. */
export interface Style {
  /** Undefined for a tool that is not listed. */
  describe(operation: OperationSummary): { description: string; inputSchema: object } | undefined;
  complete(name: string, given: Input): Input;
  answer(name: string, answer: object, input: Input): CallToolResult;
  refusal(problem: ProblemBody): CallToolResult;
}

const asJson = (body: object): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(body) }],
  structuredContent: body,
});

/** A tool has its route's input and answer. */
export const FULL: Style = {
  describe({ description, input }) {
    const { wait } = input.properties;
    const shortWait = wait && {
      wait: {
        ...wait,
        maximum: LONGEST_WAIT_SECONDS,
        description: `${wait.description} At most ${LONGEST_WAIT_SECONDS}; call again if that is not enough.`,
      },
    };
    return {
      description,
      inputSchema: { ...input, properties: { ...input.properties, ...shortWait } },
    };
  },
  complete: (_name, given) => given,
  answer: (_name, answer) => asJson(answer),
  refusal: asJson,
};
