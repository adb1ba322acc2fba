import { randomUUID } from 'node:crypto';

/** Each API's way to say one turn: `{ text }`, or `{ name, namespace, input }` to call a tool. */

const newId = (kind) => `${kind}_${randomUUID().replaceAll('-', '')}`;

function anthropic(turn, { model }) {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const [content_block, delta] = turn.name
    ? [
        { type: 'tool_use', id: newId('toolu'), name: turn.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(turn.input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: turn.text },
      ];
  return [
    {
      type: 'message_start',
      message: { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: turn.name ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function responses({ text, name, namespace, input }) {
  const call = { call_id: newId('call'), name, namespace };
  let item = {
    type: 'message',
    role: 'assistant',
    id: newId('msg'),
    content: [{ type: 'output_text', text }],
  };
  if (typeof input === 'string') item = { type: 'custom_tool_call', ...call, input };
  else if (name) item = { type: 'function_call', ...call, arguments: JSON.stringify(input) };
  const response = { id: newId('resp') };
  return [
    { type: 'response.created', response },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response },
  ];
}

function chat({ text, name, input }, { model }) {
  const call = {
    index: 0,
    id: newId('call'),
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  };
  const head = { id: newId('chat'), object: 'chat.completion.chunk', created: 0, model };
  const usage = { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 };
  return [
    {
      ...head,
      choices: [
        {
          index: 0,
          delta: { role: 'assistant', ...(name ? { tool_calls: [call] } : { content: text }) },
        },
      ],
    },
    {
      ...head,
      choices: [{ index: 0, delta: {}, finish_reason: name ? 'tool_calls' : 'stop' }],
      usage,
    },
    '[DONE]',
  ];
}

function gemini({ text, name, input }) {
  const part = name ? { functionCall: { name, args: input } } : { text };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
}

/** By the end of the request's path. Each gives the events of a stream. */
export const APIS = {
  '/messages': anthropic,
  '/responses': responses,
  '/chat/completions': chat,
  ':streamGenerateContent': gemini,
};

/** The tools that a request offers, as `{ name, namespace }`. */
export function toolsIn({ tools = [], input }) {
  const inInput = Array.isArray(input) ? input.flatMap((item) => item.tools ?? []) : [];
  return [...tools, ...inInput].flatMap(
    (tool) =>
      tool.functionDeclarations ??
      tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? [tool.function ?? tool],
  );
}
