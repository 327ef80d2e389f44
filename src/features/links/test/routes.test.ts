import { expect, test } from 'vitest';
import { passSeconds, startInProcess } from '../../../../test/support/in-process.ts';
import { mockServer } from '../../../../test/support/mock-server.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { runFileScheme } from '../../../platform/contract/tool-data.ts';
import { concealCredentials } from '../../../platform/passkeys/conceal.ts';
import { answer, runWith } from '../../servers/test/helpers.ts';
import { linkRoutes } from '../contract/routes.ts';
import { fileServer } from './inputs/file-guest.ts';
import { sharing } from './sharing.ts';

const service = sharing(await startInProcess());
const { owner, guestOf } = service;
await Promise.all([
  service.connect('mock', ...mockServer(['echo', 'ask']).command),
  service.connect('disk', ...fileServer),
]);

const share = (toolId, settings) => service.share(toolId, { localOnly: true, ...settings });
const send = ({ base, token }, method, path, body, headers = {}) =>
  service.request(base + path, { method, body, headers: { authorization: `Bearer ${token}`, ...headers } });

test('tools are listed, and searched a page at a time', async () => {
  expect(await owner('GET', '/tools')).toContainEqual(
    expect.objectContaining({ id: 'disk/shout', sensitiveInputs: ['/input_path', '/output_path'] }),
  );
  expect(await owner('GET', '/tools/page?query=mock&limit=1')).toMatchObject({
    tools: [{ server: 'mock' }],
    found: 2,
    held: 0,
  });
  expect(await codeOf(owner('GET', '/tools/page?limit=0'))).toBe('invalid_request');
});

test('a link is edited, paused, resumed, given a new token and closed', async () => {
  const link = await share('mock/echo', { runsLimit: 1 });
  const act = (action) => owner('POST', `/links/${link.id}/${action}`);
  const edit = (change) => owner('PATCH', `/links/${link.id}`, change);
  expect(await edit({ title: 'Renamed', addRuns: 2 })).toMatchObject({ title: 'Renamed', runsLimit: 3 });
  expect(await codeOf(edit({ title: 'Stale', seen: { title: link.title } }))).toBe('conflict');
  expect([(await act('pause')).status, (await act('resume')).status]).toEqual(['paused', 'active']);

  const { url } = await act('rotate');
  expect(await codeOf(guestOf(link.url).api('GET', '/link'))).toBe('unknown_link');
  await guestOf(url).run({});
  expect(await owner('GET', `/links/${link.id}/usage`)).toMatchObject([{ succeeded: 1, other: 0 }]);
  await act('close');
  expect(await owner('GET', '/links?show=ended')).toMatchObject([{ id: link.id, status: 'closed' }]);
});

test('a ceiling is not set over a change that its sender has not seen', async () => {
  const set = (name, body) => owner('PUT', `/ceilings/${name}`, body);
  expect((await set('generation', { limit: 5, seen: { limit: 30 } })).generation).toEqual({ used: 0, limit: 5 });
  expect(await codeOf(set('generation', { limit: 9, seen: { limit: 30 } }))).toBe('conflict');
  expect(await codeOf(set('result_bytes', { limit: 9 }))).toBe('invalid_request');
});

test("a guest answers a tool's question", async () => {
  const guest = guestOf((await share('mock/ask')).url);
  const asked = await runWith(guest, 'question', await guest.start({ message: 'Which?' }));
  expect((await answer(guest, asked, 'teal')).result.content[0].text).toContain('teal');
});

test('a guest uploads a file, takes another back, and downloads what the tool wrote', async () => {
  const inputs = {
    '/input_path': { access: { kind: 'upload' } },
    '/output_path': { access: { kind: 'download', fileName: 'loud.txt' } },
  };
  const guest = guestOf((await share('disk/shout', { inputs })).url);
  const upload = async (text) => (await send(guest, 'POST', '/uploads?pointer=/input_path&name=a.txt', text)).json();
  const [kept, removed] = [await upload('quiet'), await upload('never mind')];
  expect(kept).toMatchObject({ name: 'a.txt', bytes: 5 });
  await guest.api('DELETE', `/uploads/${removed.id}`);
  expect(await codeOf(guest.start({ input_path: removed.id }))).toBe('invalid_input');

  const { id, result } = await guest.run({ input_path: kept.id });
  const file = result.content.find(({ type }) => type === 'resource_link').uri.replace(runFileScheme, '');
  expect(await (await send(guest, 'GET', `/runs/${id}/files/${file}`)).text()).toBe('QUIET');
});

test('a link describes itself to programs, by OpenAPI and by MCP', async () => {
  const guest = guestOf((await share('mock/echo', { title: 'Parrot' })).url);
  expect(await guest.api('GET', '/openapi.json')).toMatchObject({
    info: { title: 'Parrot' },
    servers: [{ url: guest.base }],
  });
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const listed = await send(guest, 'POST', '/mcp', '{"jsonrpc":"2.0","id":1,"method":"tools/list"}', headers);
  expect(await listed.text()).toContain('"title":"Parrot"');
});

test.each([
  ['create', 'inputs'],
  ['createNamed', 'inputs'],
  ['edit', 'inputs'],
  ['edit', 'ruleChanges'],
])('the signer of %s sees no credential among the fixed values of %s', (name, field) => {
  const fixed = (value) => ({ access: { kind: 'fixed', value } });
  const rules = { '/api_key': fixed('hunter2'), '/login': fixed({ user: 'ada', password: 'hunter2' }) };
  expect(concealCredentials({ [field]: rules }, linkRoutes[name].secrets)).toEqual({
    [field]: { '/api_key': fixed('••••••'), '/login': fixed({ user: 'ada', password: '••••••' }) },
  });
});

test('a link expires on time, and extending it brings it back', async () => {
  const link = await share('mock/echo', { lifeSeconds: 3600 });
  const read = () => codeOf(guestOf(link.url).api('GET', '/link'));
  passSeconds(3500);
  expect(await read()).toBe('accepted');
  passSeconds(100);
  expect(await read()).toBe('expired');
  await owner('PATCH', `/links/${link.id}`, { addSeconds: 60 });
  expect(await read()).toBe('accepted');
});
