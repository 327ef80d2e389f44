import { once } from 'node:events';
import { duplexPair } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { z } from 'zod';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { atFileEnd, tempFolder } from '../../../../test/support/service.ts';
import { agentSocketPath } from '../../agents/contract/agents.ts';
import { Refusal } from '../../contract/errors.ts';
import { parseExact, stringifyExact } from '../../contract/exact-numbers.ts';
import { Peer } from '../../contract/peer.ts';
import { defineFeature } from '../../definition.ts';
import { agentTool, dataResult, textResult } from '../agent-tool.ts';

const SECRET = 'k7Qx-91mZr4Tw8LpV2';
const MARKER = '«secret:TOKEN»';
const PIN = 4820917365;
const place = {
  ...{ process: 1, parentProcess: 0, ancestors: [], directory: '/', backend: 'local' },
  ...{ conversation: '', chat: '', typedIn: '', task: '', platform: '' },
};

/** A service with one made-up feature, which masks nothing by itself. `state` steers its tool and its guard. */
async function start() {
  const state = { isOffered: true, runs: [], refusals: [], answer: () => textResult('ran'), rule: () => undefined };
  const work = agentTool({
    name: 'work',
    description: '',
    input: z.looseObject({}),
    exact: ['link'],
    run(args, call) {
      state.runs.push(args);
      return state.answer(call);
    },
  });
  const batch = agentTool({
    name: 'batch',
    description: '',
    input: z.looseObject({}),
    run: (args, call) => call.runStep({ name: 'work', args }, (ruled) => work.call(ruled, call)),
  });
  const guard = {
    id: 'made-up',
    name: 'A made-up guard',
    calls: () => ({ tools: ['*work'] }),
    before: (call) => (call.tool.name === 'batch' ? undefined : state.rule(call)),
    refused: ({ code }, note) => void state.refusals.push([code, note]),
  };
  function createFeature({ secretStore, changes }) {
    const rules = { hosts: [], askEachUse: false, maskOnly: false };
    secretStore.secrets.replace('TOKEN', { name: 'TOKEN', value: SECRET, ...rules });
    secretStore.secrets.replace('PIN', { name: 'PIN', value: String(PIN), ...rules });
    state.withdraw = () => {
      state.isOffered = false;
      changes.emit('agent-tools');
    };
    return {
      guards: [guard],
      agentTools: () => (state.isOffered ? [work, batch] : [batch]),
      hermes: { granted: () => ({ grants: [], pins: { 'mcp-a': state.isOffered ? { mcp__a__work: 'digest' } : {} } }) },
    };
  }
  const feature = defineFeature({
    name: 'made-up',
    toolGroup: 'made-up',
    isInUse: () => true,
    uses: ['secretStore'],
    load: async () => ({ createFeature }),
  });
  const service = await startInProcess({ features: [feature] });
  const agent = await service.agent();
  await agent.api('POST', '/hermes/hello', { home: tempFolder() });
  return { service, agent, state };
}

/** The agent's socket, over a pair of streams in place of a port. */
async function openSocket({ service, agent }, progress = () => {}) {
  const [ours, theirs] = duplexPair();
  service.assembly.doors.console.server.emit('connection', theirs);
  const headers = { authorization: `Bearer ${agent.key}` };
  const socket = new WebSocket(service.origins.console + agentSocketPath, { headers, createConnection: () => ours });
  await once(socket, 'open');
  atFileEnd(() => socket.terminate());
  const peer = new Peer((text) => socket.send(text), { progress }, 'Sharelet');
  socket.on('message', (data) => peer.receive(String(data)));
  socket.on('close', () => peer.close());
  return peer;
}

function textOf({ content, isError }) {
  if (isError) throw Refusal.fromBody(JSON.parse(content[0].text));
  return content[0].text;
}

/** As the plugin does it: asks, runs the tool, and hands in the result. */
async function throughHermes({ agent, state }, args, tool = 'mcp__a__work') {
  const call = { tool, args, place };
  const ruling = await agent.api('POST', '/hermes/calls', { call, guards: ['made-up'] });
  if (ruling.result === undefined) state.runs.push(ruling.args ?? args);
  const result = ruling.result ?? textOf(state.answer());
  const guards = ['stored-secrets'];
  return (await agent.api('POST', '/hermes/results', { call, guards, result, notes: ruling.notes })).result ?? result;
}

/** Each gives the text that the model reads, or throws the refusal. */
const adapters = {
  HTTP: ({ agent }, args = {}) => agent.call('work', args).then(textOf),
  socket: async (stage, args = {}) =>
    textOf(await (await openSocket(stage)).request('call', { name: 'work', arguments: args })),
  batch: ({ agent }, args = {}) => agent.call('batch', args).then(textOf),
  Hermes: (stage, args = {}) => throughHermes(stage, args),
};

/** Starts a call, does `meanwhile` while its guard waits, and then lets the guard agree. */
async function afterWaiting(stage, call, meanwhile) {
  const waiting = [];
  stage.state.rule = () => new Promise((resolve) => waiting.push(resolve));
  const outcome = call(stage).catch((refusal) => refusal);
  await expect.poll(() => waiting).toHaveLength(1);
  await meanwhile(stage);
  waiting[0]({ note: 'agreed' });
  return outcome;
}

const pause = ({ service }) => service.owner('PUT', '/pause', { paused: true });

describe.each(Object.entries(adapters))('through %s', (name, call) => {
  test("a tool's result and a refusal are masked", async () => {
    const stage = await start();
    stage.state.answer = () => textResult(`It is ${SECRET}.`);
    expect(await call(stage)).toBe(`It is ${MARKER}.`);
    stage.state.answer = () => dataResult({ found: [SECRET] });
    expect(JSON.parse(await call(stage))).toEqual({ found: [MARKER] });
    stage.state.rule = () => {
      throw new Refusal('forbidden', `Not ${SECRET}.`, { data: { value: SECRET } });
    };
    const masked = { code: 'forbidden', message: `Not ${MARKER}.`, details: { data: { value: MARKER } } };
    await expect(call(stage)).rejects.toMatchObject(masked);
  });

  test('a guard can substitute the arguments or the result', async () => {
    const stage = await start();
    stage.state.rule = ({ args }) => ({ args: { ...args, added: true } });
    await call(stage, { given: 1 });
    stage.state.rule = () => ({ result: `Recorded: ${SECRET}` });
    expect(await call(stage)).toBe(`Recorded: ${MARKER}`);
    expect(stage.state.runs).toEqual([{ given: 1, added: true }]);
  });

  test('a call that waited runs if nothing has changed', async () => {
    expect(await afterWaiting(await start(), call, () => {})).toBe('ran');
  });

  test.each([
    ['everything is paused', pause, 'paused', 'has paused everything'],
    ['the tool is withdrawn', ({ state }) => state.withdraw(), 'not_found', 'There is no tool named'],
    [
      'the agent is revoked',
      async ({ service }) => service.owner('POST', `/agents/${(await service.owner('GET', '/agents'))[0].id}/revoke`),
      'forbidden',
      'has revoked the agent',
    ],
  ])('a call that waited is refused if meanwhile %s', async (_change, meanwhile, code, cause) => {
    const stage = await start();
    const outcome = await afterWaiting(stage, call, meanwhile);
    // A revoked agent's socket is closed, so only the guard hears why.
    if (name !== 'socket' || code !== 'forbidden') {
      expect(outcome).toMatchObject({ code, message: expect.stringContaining(cause) });
    }
    await expect.poll(() => stage.state.refusals).toEqual([[code, 'agreed']]);
    expect(stage.state.runs).toEqual([]);
  });
});

test("a tool's error is masked, with what only that call holds", async () => {
  const stage = await start();
  stage.state.answer = ({ alsoMask }) => {
    alsoMask({ mask: (text) => text.replace('held', '•••'), maskDeep: (value) => value });
    throw new Refusal('conflict', `${SECRET} and held`);
  };
  for (const call of [adapters.HTTP, adapters.batch]) await expect(call(stage)).rejects.toThrow(`${MARKER} and •••`);
});

test('progress that would tell a secret is dropped', async () => {
  const stage = await start();
  stage.state.answer = ({ onProgress }) => {
    onProgress(PIN);
    onProgress(1, 2);
    return textResult('ran');
  };
  const reports = [];
  const socket = await openSocket(stage, (report) => void reports.push(report));
  await socket.request('call', { name: 'work', progressToken: 7 });
  expect(reports).toEqual([{ progressToken: 7, progress: 1, total: 2 }]);
});

test("a link, a long number and Sharelet's own picture stay exact", async () => {
  const stage = await start();
  const [link, id] = [`https://example.test/#${SECRET}`, '{"id":1234567890123456789}'];
  stage.state.answer = () => dataResult({ ...parseExact(id), items: [{ link, other: link }] });
  const { structuredContent, content } = await stage.agent.call('work');
  expect(structuredContent.items).toEqual([{ link, other: `https://example.test/#${MARKER}` }]);
  expect(content[0].text).toBe(stringifyExact(structuredContent));
  expect(content[0].text).toContain(id.slice(0, -1));

  const picture = { type: 'image', mimeType: 'image/png', data: btoa(SECRET) };
  stage.state.answer = () => ({ content: [picture] });
  expect((await stage.agent.call('work')).content).toEqual([picture]);
});

test('a runner is for Hermes alone', async () => {
  const stage = await start();
  const through = { runner: 'box', input: {} };
  stage.state.rule = () => ({ through });
  await expect(adapters.HTTP(stage)).rejects.toMatchObject({
    code: 'forbidden',
    message: expect.stringContaining('only inside Hermes'),
  });
  expect(stage.state.runs).toEqual([]);
  const body = { call: { tool: 'mcp__a__work', args: {}, place }, guards: ['made-up'] };
  expect(await stage.agent.api('POST', '/hermes/calls', body)).toEqual({ through, notes: {} });
});

test("Hermes's own tools go on during a pause that began before the call", async () => {
  const stage = await start();
  await pause(stage);
  expect(await afterWaiting(stage, adapters.Hermes, () => {})).toBe('ran');
});

test('a guard meets one of our tools once, though Hermes asks about it too', async () => {
  const stage = await start();
  let asked = 0;
  stage.state.rule = () => void asked++;
  await throughHermes(stage, {}, 'work');
  await stage.agent.call('work');
  expect(asked).toBe(1);
});

test('a guard is named by its id, and any other name refuses the call', async () => {
  const { agent } = await start();
  const body = { call: { tool: 'terminal', args: {}, place }, guards: ['A made-up guard'] };
  await expect(agent.api('POST', '/hermes/calls', body)).rejects.toThrow('a guard that this service does not have');
});

test("stored secrets are masked in Hermes's other texts, with no feature that lends them", async () => {
  const { agent } = await start();
  const body = { texts: ['plain', `export TOKEN=${SECRET}`], place, command: '' };
  expect(await agent.api('POST', '/hermes/texts', body)).toEqual({ changed: [[1, `export TOKEN=${MARKER}`]] });
});

test('the door proves itself to anyone, enrols only with its own key, and lists tools only for an agent', async () => {
  const { service, agent } = await start();
  const door = service.send(`${service.origins.console}/agent`, 'no key');
  expect(await door('GET', '/proof?challenge=a')).not.toEqual(await door('GET', '/proof?challenge=b'));
  const unauthorized = (cause) => ({ code: 'unauthorized', message: expect.stringContaining(cause) });
  await expect(door('POST', '/enrol', {})).rejects.toMatchObject(unauthorized('door key'));
  await expect(door('GET', '/tools')).rejects.toMatchObject(unauthorized("not an agent's key"));
  expect((await agent.api('GET', '/tools')).tools.map(({ name }) => name)).toEqual(['work', 'batch']);
});
