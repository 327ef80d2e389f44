import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { atFileEnd } from '../service.ts';

/** OpenAI's chat completions on loopback. It makes the tool calls of the script that the prompt names. */
export async function startModel() {
  const scripts = new Map();
  const model = {
    url: '',
    requests: [],
    /** What was sent in other providers' formats, and got no answer. */
    others: [],
    /** What a step threw, which ended its script. */
    failure: undefined,
    /** The answer to a request that names no script, such as a plugin's own. */
    reply: (_request) => 'Done.',
    script(steps) {
      const prompt = `Follow script ${scripts.size}.`;
      scripts.set(prompt, { steps, results: [] });
      return { prompt, results: scripts.get(prompt).results };
    },
  };

  async function messageFor(request) {
    const from = request.messages.findLastIndex(({ role }) => role === 'user');
    const script = scripts.get(/Follow script \d+\./.exec(JSON.stringify(request.messages[from]))?.[0]);
    if (!script || !request.tools) return { content: await model.reply(request) };
    const results = request.messages.slice(from).filter(({ role }) => role === 'tool');
    script.results.splice(0, Infinity, ...results.map(({ content }) => content));
    const step = script.steps[results.length];
    const [name, args = {}] = (typeof step === 'function' ? await step(script.results) : step) ?? [];
    if (!name) return { content: 'Done.' };
    const id = `call_${model.requests.length}`;
    return { tool_calls: [{ index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(args) } }] };
  }

  const server = createServer(async (incoming, response) => {
    const request = incoming.method === 'POST' ? await json(incoming).catch(() => undefined) : undefined;
    if (incoming.url !== '/v1/chat/completions') {
      if (request) model.others.push({ path: incoming.url, request });
      return response.writeHead(404).end();
    }
    model.requests.push(request);
    const said = await messageFor(request).catch((error) => {
      model.failure = error;
      return { content: 'Failed.' };
    });
    const message = { role: 'assistant', ...said };
    const choice = { index: 0, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' };
    const reply = { id: 'scripted', model: 'scripted', created: 0 };
    response.setHeader('content-type', request.stream ? 'text/event-stream' : 'application/json');
    response.end(
      request.stream
        ? `data: ${JSON.stringify({ ...reply, choices: [{ ...choice, delta: message }] })}\n\ndata: [DONE]\n\n`
        : JSON.stringify({ ...reply, choices: [{ ...choice, message }] }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atFileEnd(() => server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}
