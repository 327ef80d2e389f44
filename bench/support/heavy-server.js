// An MCP server whose tools take and give much.
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const count = { count: { type: 'integer' } };
const record = { type: 'object', properties: { id: { type: 'integer' }, name: { type: 'string' }, price: {} } };
const patterned = Array.from({ length: 2000 }, (_, n) => [`field_${n}`, { type: 'string', pattern: `^${n}-[a-z]+$` }]);
const say = (text) => ({ content: [{ type: 'text', text }] });
const rows = (length) => Array.from({ length }, (_, id) => ({ id, name: `Item ${id}`, price: id / 4 }));

const tools = {
  text: [count, (given) => say('A line of a long report, "quoted" here and there.\n'.repeat(given.count / 53))],
  records: [count, (given) => ({ content: [], structuredContent: { rows: rows(given.count) } })],
  take: [{ rows: { type: 'array', items: record } }, (given) => say(String(given.rows.length))],
  wide: [Object.fromEntries(patterned), (given) => say(String(Object.keys(given).length))],
};

const server = new Server({ name: 'heavy', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => ({
  tools: Object.entries(tools).map(([name, [properties]]) => ({
    name,
    inputSchema: { type: 'object', properties },
    annotations: { readOnlyHint: true },
  })),
}));
server.setRequestHandler('tools/call', ({ params }) => tools[params.name][1](params.arguments));
await server.connect(new StdioServerTransport());
