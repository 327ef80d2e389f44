// An MCP server that repeats its arguments wherever it can.
import { readFile } from 'node:fs/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const server = new McpServer({ name: 'repeating', version: '1' });
const names = [
  'api_key',
  'password',
  'db_path',
  'folder',
  'endpoint',
  'currency',
  'project_key',
  'place',
  'note',
  'how',
];
const inputSchema = z
  .object({
    ...Object.fromEntries(names.map((name) => [name, z.string()])),
    count: z.number(),
    headers: z.record(z.string(), z.string()),
  })
  .partial();
const tool = (name, handler) =>
  server.registerTool(name, { inputSchema, annotations: { readOnlyHint: true } }, handler);
const text = (said) => ({ type: 'text', text: said });

tool('repeat', (input) => ({ content: [text(JSON.stringify(input))], structuredContent: input }));
tool('encode', ({ api_key, db_path, folder }) => ({
  content: [
    text(`${new URLSearchParams({ api_key, db_path })} Basic ${btoa(`me:${api_key}`)} ${folder}/a.txt`),
    text('See https://shop.invalid/reports and /reports-old'),
    { type: 'image', mimeType: 'image/png', data: btoa(api_key) },
  ],
}));
tool('refuse', ({ api_key }) => ({
  isError: true,
  content: [text('Refused')],
  _meta: { 'sharelet/refusal': { message: `${api_key} has no credit`, reason: api_key } },
}));
tool('ask', async ({ api_key, db_path }, { mcpReq }) => {
  const params = { progressToken: mcpReq._meta.progressToken, progress: 1, message: `Opening ${db_path}` };
  await mcpReq.notify({ method: 'notifications/progress', params });
  const requestedSchema = { type: 'object', properties: { colour: { type: 'string', description: `For ${db_path}` } } };
  const { content } = await mcpReq.elicitInput({ message: `Use ${api_key}?`, requestedSchema });
  throw new Error(`No paint is called ${content.colour}`);
});
tool('fail', async ({ how, note }) => {
  if (how === 'parse') JSON.parse(note);
  if (how === 'read') await readFile(`/no-such-folder/${note}`);
  if (how === 'pattern') new RegExp(`(${note}`);
  throw new Error(`The shop answered 503 for /find?q=${encodeURIComponent(note)}`);
});

await server.connect(new StdioServerTransport());
