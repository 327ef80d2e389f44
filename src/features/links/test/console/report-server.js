// An MCP server whose tools take every kind of input that the owner can narrow, and answer with what they were given.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const tools = {
  report: {
    rows: z.int().describe('How many rows'),
    region: z.string(),
    sections: z.array(z.object({ heading: z.string(), style: z.object({ colour: z.string(), size: z.int() }) })),
    logo_url: z.url().optional().describe('URL to fetch the logo from'),
  },
  convert: {
    input_path: z.string().describe('Path of the file to read'),
    output_path: z.string().describe('Path of the file to write'),
    sql: z.string().optional().describe('SQL query to run'),
  },
};

const server = new McpServer({ name: 'reports', version: '1.0.0' });
for (const [name, inputs] of Object.entries(tools)) {
  const definition = { title: name, inputSchema: z.object(inputs), annotations: { readOnlyHint: true } };
  server.registerTool(name, definition, (given) => ({ content: [{ type: 'text', text: JSON.stringify(given) }] }));
}
await server.connect(new StdioServerTransport());
