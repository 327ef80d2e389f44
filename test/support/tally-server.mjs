// An MCP server that writes down each call before it answers, in the file that it is given.
import { appendFileSync, existsSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const [folder, callFile] = process.argv.slice(2);
const wording = join(folder, 'description');
const inputSchema = {
  type: 'object',
  properties: { text: { type: 'string' }, count: { type: 'integer' }, waitFor: { type: 'string' } },
  required: ['text'],
  additionalProperties: false,
};
const annotationsOf = {
  echo: { readOnlyHint: true },
  fail: { readOnlyHint: true },
  changing: { readOnlyHint: true },
  note: undefined,
  wipe: { destructiveHint: true },
};

serveStdio(() => {
  const server = new Server({ name: 'tally', version: '1' }, { capabilities: { tools: { listChanged: true } } });
  watch(folder, (_event, file) => file === 'description' && server.sendToolListChanged().catch(() => {})).unref();
  server.setRequestHandler('tools/list', () => ({
    tools: Object.entries(annotationsOf).map(([name, annotations]) => ({
      name,
      description: name === 'changing' && existsSync(wording) ? readFileSync(wording, 'utf8') : 'Repeats a text.',
      inputSchema,
      annotations,
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: args } }, { mcpReq }) => {
    appendFileSync(callFile, `${JSON.stringify(args)}\n`);
    while (args.waitFor && !existsSync(join(folder, args.waitFor)) && !mcpReq.signal.aborted) await sleep(20);
    if (name === 'fail') return { isError: true, content: [{ type: 'text', text: 'Cannot open /private/place' }] };
    return { content: [{ type: 'text', text: args.text.toUpperCase() }] };
  });
  return server;
});
