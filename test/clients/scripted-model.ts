import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { APIS, toolsIn } from './model-apis.js';

/** Every text in a request, without the escapes of JSON. */
const textsIn = (value) =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);

/** What a model does in the one conversation that begins with `prompt`, and what it is shown there. */
class Conversation {
  /** The last request, which repeats all that came before. */
  seen = '';
  /** Every request, for what a client shows only for a while. */
  everSeen = '';

  constructor(prompt, steps) {
    Object.assign(this, { prompt, steps: steps.flat(Infinity) });
  }

  get name() {
    return /started as the agent (\S+)\. /.exec(this.seen)?.[1];
  }

  /** A step is a turn, or a function that does something meanwhile. */
  async nextTurn(seen, tools) {
    Object.assign(this, { seen, everSeen: this.everSeen + seen });
    while (typeof this.steps[0] === 'function') await this.steps.shift()(this);
    const { tool, input, text = 'Done.' } = this.steps.shift() ?? {};
    if (!tool) return { text };
    // The exact name goes first, since `claim_task` ends as opencode's `task` does.
    const { name = tool, namespace } =
      tools.find((each) => each.name === tool) ??
      tools.find((each) => each.name?.endsWith(tool)) ??
      {};
    return { name, namespace, input };
  }
}

/** A model on loopback. As the clients' proxy too, it refuses whatever they send elsewhere. */
export class ScriptedModel {
  conversations = [];
  faults = [];

  static async start() {
    const model = new ScriptedModel();
    const server = createServer((request, response) =>
      model.answer(request, response).catch((error) => {
        model.faults.push(error);
        response.writeHead(400).end();
      }),
    );
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    server.on('connection', (socket) => socket.unref());
    return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
  }

  conversation(...steps) {
    const conversation = new Conversation(`TASK-${this.conversations.length}-GO`, steps);
    this.conversations.push(conversation);
    return conversation;
  }

  async answer(request, response) {
    const path = request.url.split('?')[0];
    const api = path.startsWith('/') && Object.keys(APIS).find((end) => path.endsWith(end));
    if (!api) return response.writeHead(404).end();
    const body = JSON.parse(await readText(request));
    const [seen, tools] = [textsIn(body).join('\n'), toolsIn(body)];
    // A parent's request has its subagent's prompt too, but later. Titles and the like have no tools.
    const isAside = tools.length === 0 || /SUGGESTION MODE|single-line task title/.test(seen);
    const [conversation] = this.conversations
      .filter(({ prompt }) => !isAside && seen.includes(prompt))
      .sort((a, b) => seen.indexOf(a.prompt) - seen.indexOf(b.prompt));
    const turn = (await conversation?.nextTurn(seen, tools)) ?? { text: 'Done.' };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of APIS[api](turn, body)) {
      const data = typeof event === 'string' ? event : JSON.stringify(event);
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`);
    }
    response.end();
  }
}
