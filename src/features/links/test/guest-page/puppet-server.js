// An MCP server whose one tool does what a test tells it, through files in the folder named by its argument.
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const folder = process.argv[2];

function take(note, kind) {
  const file = join(folder, `${encodeURIComponent(note)}.${kind}`);
  if (!existsSync(file)) return undefined;
  const order = JSON.parse(readFileSync(file, 'utf8'));
  rmSync(file);
  return order;
}

const server = new McpServer({ name: 'puppet', version: '1.0.0' });
const tool = server.registerTool(
  'work',
  { inputSchema: z.object({ note: z.string() }), annotations: { readOnlyHint: true } },
  async ({ note }, { mcpReq }) => {
    appendFileSync(join(folder, 'calls'), `${JSON.stringify(note)}\n`);
    for (;;) {
      const progress = take(note, 'progress');
      const params = { ...progress, progressToken: mcpReq._meta?.progressToken };
      if (progress) await mcpReq.notify({ method: 'notifications/progress', params });
      const description = take(note, 'description');
      if (description) tool.update({ description });
      const question = take(note, 'question');
      if (question)
        return { content: [{ type: 'text', text: `Heard ${JSON.stringify(await mcpReq.elicitInput(question))}` }] };
      const result = take(note, 'result');
      if (result) return result;
      await setTimeout(20, undefined, { signal: mcpReq.signal });
    }
  },
);
await server.connect(new StdioServerTransport());
