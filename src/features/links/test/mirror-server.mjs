// An MCP server that returns its rows as structured data.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const server = new McpServer({ name: 'mirror', version: '1.0.0' });
const inputSchema = z.object({ rows: z.array(z.object({ id: z.number(), name: z.string() })) });
server.registerTool('mirror', { inputSchema, annotations: { readOnlyHint: true } }, (given) => ({
  content: [],
  structuredContent: given,
}));
await server.connect(new StdioServerTransport());
