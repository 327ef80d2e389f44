// An MCP server that lists the tools in a JSON file, and writes each call's arguments to another.
import { readFileSync, writeFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const tools = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const server = new Server({ name: 'mirror', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => ({ tools }));
server.setRequestHandler('tools/call', ({ params }) => {
  writeFileSync(process.argv[3], JSON.stringify(params.arguments));
  return { content: [{ type: 'text', text: 'Received.' }] };
});
await server.connect(new StdioServerTransport());
