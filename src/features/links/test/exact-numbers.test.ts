import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { enrolAgent } from '../../../../test/support/agent.ts';
import {
  atFileEnd,
  cliPath,
  guestOf,
  offlineEnv,
  root,
  startService,
  tempFolder,
} from '../../../../test/support/service.ts';
import { stringifyExact } from '../../../platform/contract/exact-numbers.ts';
import { fromHermesResult } from '../../hermes/tool-result.ts';
import { replyTo } from './guest-page/verbatim-server.js';

const NUMBERS =
  '{"id":1234567890123456789,"more":[1234567890123456788,-9007199254740993,0.12345678901234567890123,1e999,-2.5E-400,7],"text":"1234567890123456789"}';
const KEY = '73910582647391058264739';

let service = await startService();
const script = join(root, 'src/features/links/test/guest-page/verbatim-server.js');
await service.cli('connect', '--name', 'stdio', '--env', `API_KEY=${KEY}`, '--', process.execPath, script, 'stdio');

let olderStream = null;
const event = (text) => `event: message\r\ndata: ${text.replaceAll(',"more"', ',\r\ndata: "more"')}\r\n\r\n`;
const server = createServer(async (request, response) => {
  const stream = () => response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (request.url === '/sse' && request.method === 'GET') {
    olderStream = stream();
    return olderStream.write('event: endpoint\ndata: /messages\n\n');
  }
  if (request.url === '/sse' || request.method !== 'POST') return response.writeHead(405).end();
  const reply = replyTo(await json(request));
  if (reply && request.url === '/json') return response.setHeader('content-type', 'application/json').end(reply);
  if (reply && request.url === '/stream') return stream().end(event(reply));
  if (reply) olderStream.write(event(reply));
  response.writeHead(202).end();
}).listen(0, '127.0.0.1');
await once(server, 'listening');
atFileEnd(() => server.close().closeAllConnections());
for (const name of ['json', 'stream', 'sse']) {
  await service.cli(
    'connect',
    '--name',
    name,
    '--url',
    `http://127.0.0.1:${server.address().port}/${name}`,
    '--unconfined',
  );
}

async function guestOn(name, settings = {}) {
  return guestOf((await service.share(`${name}/say`, { localOnly: true, ...settings })).url);
}

async function runText({ base, token }, id) {
  return (await fetch(`${base}/runs/${id}`, { headers: { authorization: `Bearer ${token}` } })).text();
}

async function wireOf(guest, input) {
  return runText(guest, (await guest.run(input)).id);
}

test.each(['stdio', 'json', 'stream', 'sse'])('every digit from a %s server reaches the HTTP API', async (name) => {
  expect(await wireOf(await guestOn(name), { json: NUMBERS })).toContain(`"structuredContent":${NUMBERS}`);
});

test.each([
  ['legacy', NUMBERS],
  ['auto', NUMBERS],
  ['auto', `{"ids":[${Array(20_000).fill('1234567890123456789')}]}`],
])("every digit reaches the link's MCP endpoint (%s, %#)", async (mode, numbers) => {
  const { base, token } = await guestOn('stdio');
  let wire = '';
  const transport = new StreamableHTTPClientTransport(new URL(`${base}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (init.body?.includes('tools/call')) wire = await response.clone().text();
      return response;
    },
  });
  const client = new Client({ name: 'caller', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(transport);
  await client.callTool({ name: 'run', arguments: { json: numbers } });
  await client.close();
  expect(wire).toContain(`"structuredContent":${numbers}`);
});

test.each(['1000000000000000001', '1234567890123456789012345', '1234567890123456.78'])(
  'the input %s is refused, not rounded, by the API and the MCP endpoint',
  async (number) => {
    const { base, token, api } = await guestOn('stdio');
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };
    const post = (path, body) => fetch(base + path, { method: 'POST', headers, body });
    const input = `{"json":"{}","id":${number}}`;
    const refused = await post('/runs', `{"input":${input},"requestId":"${randomUUID()}"}`);
    expect((await refused.json()).error.fields).toMatchObject([{ pointer: '/id', keyword: 'inexact' }]);
    const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","arguments":${input}}}`;
    expect(await (await post('/mcp', call)).text()).toContain('/id: has too many digits');
    expect((await api('GET', '/link')).runsLeft).toBe(20);
    expect((await service.cli('share', 'stdio/say', '--local', '--fix', `/id=${number}`)).stderr).toContain('too long');
  },
);

test('every digit is in what "sharelet try --json" prints', async () => {
  const { id } = await service.share('stdio/say', { localOnly: true });
  const { stdout } = await service.cli('try', id, '--input', JSON.stringify({ json: NUMBERS }));
  expect(stdout).toContain(`"structuredContent":${NUMBERS}`);
});

test('a default that was rounded is not shown to guests', async () => {
  const { schema } = await (await guestOn('stdio')).api('GET', '/link');
  expect(schema.properties.id).toEqual({ type: 'number' });
});

test('masking and path hiding keep the other numbers, and a long number that is a credential is masked', async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'a.txt'), '');
  const guest = await guestOn('stdio', { inputs: { '/path': { access: { kind: 'folder', path: folder } } } });
  const wire = await wireOf(guest, { path: 'a.txt', json: '{"id":1234567890123456789,"path":"PATH","key":KEY}' });
  expect(wire).toContain('"structuredContent":{"id":1234567890123456789,"path":"a.txt","key":"•••"}');
});

test("a passed call's result keeps every digit and its input is never rounded, over HTTP and over MCP", async () => {
  await service.cli('pass', 'add', 'stdio');
  const call = JSON.stringify({ name: 'stdio__say', arguments: { json: NUMBERS } });
  const longId = '{"name":"stdio__say","arguments":{"json":"{}","id":1000000000000000001}}';
  const headers = { authorization: `Bearer ${(await enrolAgent(service)).key}`, 'content-type': 'application/json' };
  const post = async (body) =>
    (await fetch(`${service.origins.console}/agent/calls`, { method: 'POST', headers, body })).text();
  expect(await post(call)).toContain(`"structuredContent":${NUMBERS}`);
  expect(await post(longId)).toContain('too many digits');

  const agent = spawn(process.execPath, [cliPath, 'mcp', '--data-dir', service.dataDir], { env: offlineEnv() });
  atFileEnd(() => agent.kill());
  const lines = createInterface({ input: agent.stdout });
  async function ask(method, params) {
    agent.stdin.write(`{"jsonrpc":"2.0","id":"${randomUUID()}","method":"${method}","params":${params}}\n`);
    return (await once(lines, 'line'))[0];
  }
  await ask('initialize', '{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}');
  expect(await ask('tools/call', call)).toContain(`"structuredContent":${NUMBERS}`);
  expect(await ask('tools/call', longId)).toContain('too many digits');
});

test("every digit of a Hermes tool's result is kept", async () => {
  const origin = { home: tempFolder(), isMcp: true, startedAt: 0 };
  const result = await fromHermesResult(`{"result":${NUMBERS}}`, origin);
  expect(result.content).toEqual([{ type: 'text', text: NUMBERS }]);
  expect(stringifyExact(result.structuredContent)).toBe(NUMBERS);
  const withFile = await fromHermesResult('{"id":1234567890123456789,"a":"MEDIA:/no/a.png"}', {
    ...origin,
    isMcp: false,
  });
  expect(withFile.content).toEqual([{ type: 'text', text: '{"id":1234567890123456789,"a":"[a.png]"}' }]);
});

test('every digit is read back after a restart', async () => {
  const guest = await guestOn('stdio');
  const { id } = await guest.run({ json: NUMBERS });
  service = await service.restart();
  expect(await runText(guest, id)).toContain(`"structuredContent":${NUMBERS}`);
});
