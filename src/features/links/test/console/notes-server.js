// An MCP server with no dependencies, so that a copy of it runs from any folder.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { note: { type: 'string' } }, required: ['note'] };
const byPath = { type: 'object', properties: { path: { type: 'string', description: 'Path of the file to read' } } };
const tools = [
  { name: 'read', inputSchema, annotations: { readOnlyHint: true } },
  { name: 'open', inputSchema: byPath, annotations: { readOnlyHint: true } },
  { name: 'take', inputSchema, annotations: { destructiveHint: false } },
];

function call({ note, path }) {
  try {
    return { content: [{ type: 'text', text: readFileSync(note ?? path, 'utf8') }] };
  } catch (error) {
    return { content: [{ type: 'text', text: error.message }], isError: true };
  }
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'notes', version: '1' },
  }),
  'tools/list': () => ({ tools }),
  'tools/call': (params) => call(params.arguments),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
