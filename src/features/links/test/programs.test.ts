import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { guestOf, root, startService } from '../../../../test/support/service.ts';
import { connectTally } from '../../../../test/support/tally.ts';

const service = await startService();
const tally = await connectTally(service);

async function guestWith(runsLimit) {
  const inputs = { '/count': { access: { kind: 'fixed', value: 7 } } };
  return guestOf((await service.share('tally/echo', { localOnly: true, runsLimit, inputs })).url);
}

test.each(['legacy', 'auto'])(
  "the official TypeScript client calls a link, within the link's terms (%s)",
  async (mode) => {
    const { base, token } = await guestWith(1);
    const client = new Client({ name: 'caller', version: '1' }, { versionNegotiation: { mode } });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(`${base}/mcp`), { requestInit }));
    const { tools } = await client.listTools();
    expect(tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)])).toEqual([
      ['run', ['text', 'waitFor']],
    ]);

    const call = (input) => client.callTool({ name: 'run', arguments: input });
    expect(await call({ text: mode, count: 1 })).toMatchObject({ isError: true });
    expect((await call({ text: mode })).content).toEqual([{ type: 'text', text: mode.toUpperCase() }]);
    expect(await call({ text: mode })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('exhausted') }],
    });
    expect(tally.calls(mode)).toEqual([{ text: mode, count: 7 }]);
    await client.close();
  },
);

test('the official Python client calls a link', async () => {
  const { base, token } = await guestWith(1);
  const script = join(import.meta.dirname, 'call_link.py');
  const { stdout } = await promisify(execFile)(join(root, '.cache/python/bin/python'), [script, `${base}/mcp`, token]);
  expect(JSON.parse(stdout)).toEqual({ tools: ['run'], text: 'PYTHON' });
  expect(tally.calls('python')).toEqual([{ text: 'python', count: 7 }]);
});

test('the MCP endpoint needs the token', async () => {
  const { base } = await guestWith(1);
  expect((await fetch(`${base}/mcp`, { method: 'POST' })).status).toBe(404);
});

test('the OpenAPI document describes real requests and replies', async () => {
  const guest = await guestWith(5);
  const document = await guest.api('GET', '/openapi.json');
  expect(document.servers).toEqual([{ url: guest.base }]);
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(document, 'api');
  const fits = (place, value) =>
    ajv.validate({ $ref: `api#/paths/~1runs/post/${place}/content/application~1json/schema` }, value);

  const request = { input: { text: 'described' }, requestId: 'a-request-id-of-some-length' };
  expect(fits('requestBody', request)).toBe(true);
  expect(fits('requestBody', { ...request, input: { text: 1 } })).toBe(false);
  expect(fits('responses/200', await guest.api('POST', '/runs', request))).toBe(true);
});

test.each(['legacy', 'auto'])('a call that takes long is answered with a stream at once (%s)', async (mode) => {
  const { base, token } = await guestWith(1);
  const types = [];
  const client = new Client({ name: 'caller', version: '1' }, { versionNegotiation: { mode } });
  const transport = new StreamableHTTPClientTransport(new URL(`${base}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
    async fetch(url, init) {
      const response = await fetch(url, init);
      if (init?.body?.includes('tools/call')) types.push(response.headers.get('content-type'));
      return response;
    },
  });
  await client.connect(transport);
  const result = client.callTool({ name: 'run', arguments: { text: 'slow', waitFor: `slow-${mode}` } });
  await expect.poll(() => types).toEqual([expect.stringContaining('text/event-stream')]);
  tally.release(`slow-${mode}`);
  expect((await result).content).toEqual([{ type: 'text', text: 'SLOW' }]);
  await client.close();
});
