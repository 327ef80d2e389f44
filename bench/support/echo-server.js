// The MCP server behind Sharelet and supergateway alike. Its argument is how many copies of the tool it lists.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const server = new McpServer({ name: 'echo', version: '1.0.0' });
for (let number = 1; number <= Number(process.argv[2] ?? 1); number++) {
  server.registerTool(
    number === 1 ? 'echo' : `echo_${number}`,
    { inputSchema: z.object({ text: z.string() }), annotations: { readOnlyHint: true } },
    ({ text }) => ({ content: [{ type: 'text', text }] }),
  );
}
await server.connect(new StdioServerTransport());
