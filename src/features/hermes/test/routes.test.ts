import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { inject } from 'light-my-request';
import { expect, test } from 'vitest';
import { hasFeatures } from '../../../../test/support/features.ts';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { tempFolder } from '../../../../test/support/service.ts';
import { defineFeature } from '../../../platform/definition.ts';
import { manifestFile } from '../../../platform/hermes/manifest.ts';
import { features } from '../../../programs/features.ts';

const place = {
  ...{ process: 41, parentProcess: 1, ancestors: [], directory: '/', backend: 'local' },
  ...{ conversation: '', chat: '', typedIn: '', task: '', platform: '' },
};
const lent = {};
const asker = defineFeature({
  name: 'asker',
  loadsFor: ['hermes'],
  uses: ['hermes'],
  load: async () => ({
    createFeature({ hermes }) {
      Object.assign(lent, hermes);
      return {};
    },
  }),
});
const service = await startInProcess({ features: [...features, asker] });
const { api, key } = await service.agent('Hermes');
const hello = await api('POST', '/hermes/hello', { home: tempFolder() });
const manifest = () => JSON.parse(readFileSync(manifestFile(service.paths), 'utf8'));

/** The jobs of a process that has attached, as the plugin reads them. */
async function attach() {
  const headers = { host: new URL(service.origins.console).host, authorization: `Bearer ${key}` };
  const request = { method: 'POST', url: '/agent/hermes/processes', headers, payload: { process: place.process } };
  const reply = await inject(service.assembly.doors.console.handle, { ...request, payloadAsStream: true });
  const lines = createInterface({ input: reply.stream() })[Symbol.asyncIterator]();
  await lines.next();
  return async () => JSON.parse((await lines.next()).value);
}
const nextJob = await attach();

test('the service belongs to the first profile that greets it', async () => {
  expect(hello).toEqual({ isYours: true });
  expect(await api('POST', '/hermes/hello', { home: tempFolder() })).toEqual({ isYours: false });
});

test('a job goes to the process, and its answer or its error to the feature that asked and no further', async () => {
  const read = () => lent.processes.read('variable', 'SOME_KEY', { signal: new AbortController().signal });
  const reading = read();
  const { id, ...job } = await nextJob();
  expect(job).toEqual({ name: 'read', input: { fact: 'variable', name: 'SOME_KEY' } });
  expect(await api('POST', `/hermes/jobs/${id}`, { output: 'its value' })).toEqual({});
  expect(await reading).toBe('its value');

  const failing = read().catch((refusal) => refusal);
  await api('POST', `/hermes/jobs/${(await nextJob()).id}`, { error: 'KeyError: SOME_KEY' });
  expect(await failing).toMatchObject({ code: 'conflict', message: 'KeyError: SOME_KEY' });
});

test('the manifest lists all that may run: pinned tools, and servers that have no pins yet', async () => {
  const report = (description) => {
    const tool = { name: 'mcp__notes__add', toolset: 'mcp-notes', digest: description };
    const tools = [{ ...tool, schema: { description, parameters: { type: 'object' } } }];
    return api('POST', '/hermes/inventory', { process: place.process, tools, folders: {}, plugins: [] });
  };
  expect(manifest().pins).toEqual({ '*': 'any' });
  await report('first');
  expect(manifest().pins).toEqual({ 'mcp-notes': { mcp__notes__add: 'first' }, '*': 'any' });
  await report('changed');
  expect(manifest().pins).toEqual({ 'mcp-notes': {}, '*': 'any' });
  expect((await api('POST', '/hermes/commands', { name: 'mcppin', text: '', place })).text).toContain('notes/add');
});

test("the manifest gives a guard's id and its name, and the id leads to it", async () => {
  expect(manifest().calls).toContainEqual(
    expect.objectContaining({ guard: 'owner', name: "the owner's commands and data" }),
  );
  const call = { tool: 'terminal', args: { command: 'sharelet links' }, place };
  await expect(api('POST', '/hermes/calls', { call, guards: ['owner'] })).rejects.toMatchObject({
    code: 'forbidden',
    message: expect.stringContaining('for its owner'),
  });
});

if (hasFeatures('secrets'))
  test.each([
    [{ isCredential: false, tell: true }, ['--tell-agent'], null],
    [{ isCredential: true }, ['--mask-only'], { passThrough: false }],
    [{ isCredential: true, hosts: 'api.test' }, ['--host=api.test'], null],
    [{ isCredential: false, inEnv: true, username: 'me' }, ['--mask-only', '--username=me'], { passThrough: true }],
  ])('the service says where a value typed into Hermes belongs: %j', async (form, flags, env) => {
    expect(await api('POST', '/secrets/placement', form)).toEqual({ flags, env });
  });

test('Hermes can pause, and its status tool and summary still answer', async () => {
  const refused = api('POST', '/hermes/console', { page: '../?' });
  await expect(refused).rejects.toMatchObject({ code: 'invalid_request', message: expect.stringContaining('page') });
  await api('POST', '/hermes/pause');
  expect(await api('GET', '/hermes/summary')).toMatchObject({ paused: true, waiting: { count: 0 } });
  const { structuredContent } = await api('POST', '/hermes/tools', { name: 'sharelet_status' });
  expect(structuredContent).toMatchObject({ running: true, paused: true, held_tools: 1 });
});
