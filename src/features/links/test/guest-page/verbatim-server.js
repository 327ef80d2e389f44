// An MCP server whose tool returns the JSON that it is given as text, byte for byte, which no SDK would.
import { createInterface } from 'node:readline';

const tool = {
  name: 'say',
  inputSchema: {
    type: 'object',
    properties: { json: { type: 'string' }, path: { type: 'string' }, id: { type: 'number', default: 'LARGEST' } },
  },
  outputSchema: { type: 'object', properties: { id: { type: 'integer', maximum: 'LARGEST' } } },
  annotations: { readOnlyHint: true },
};

const results = {
  initialize: ({ protocolVersion }) =>
    JSON.stringify({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'verbatim', version: '1' } }),
  'tools/list': () => JSON.stringify({ tools: [tool] }).replaceAll('"LARGEST"', '9223372036854775807'),
  'tools/call': ({ arguments: { json, path } }) =>
    `{"content":[],"structuredContent":${json.replace('PATH', path).replaceAll('KEY', process.env.API_KEY)}}`,
};

export function replyTo({ id, method, params }) {
  if (id === undefined) return undefined;
  const outcome = results[method] ? `"result":${results[method](params)}` : '"error":{"code":-32601,"message":"No."}';
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
}

if (process.argv[2] === 'stdio') {
  for await (const line of createInterface({ input: process.stdin })) {
    const reply = replyTo(JSON.parse(line));
    if (reply) console.log(reply);
  }
}
