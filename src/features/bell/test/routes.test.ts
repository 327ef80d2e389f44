import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { defineFeature } from '../../../platform/definition.ts';
import { features } from '../../../programs/features.ts';
import { bell } from '../contract/routes.ts';
import { startWebhook } from './webhook.ts';

const { host, posts } = await startWebhook();

test('its code loads at the first request, and what is muted outlasts a restart', async () => {
  const first = await startInProcess();
  const isLoaded = () => first.assembly.features.loaded().some(({ onNotice }) => onNotice);
  expect(isLoaded()).toBe(false);
  await first.api(bell.change, { body: { mute: ['sound'] } });
  expect(isLoaded()).toBe(true);
  const second = await first.restart();
  expect(await second.owner('GET', '/bell')).toMatchObject({ muted: ['sound'], webhook: null });
});

test('a password may hold a bare percent sign, a failure names its cause, and the ledger names only the host', async () => {
  const service = await startInProcess();
  const ringAt = async (address) => {
    await service.owner('PATCH', '/bell', { webhook: address, mute: ['desktop'] });
    return (await service.owner('POST', '/bell/test')).failures.webhook;
  };
  expect(await ringAt(`http://user:100%@${host}/private-topic`)).toBeUndefined();
  expect(posts.at(-1).headers.authorization).toBe(`Basic ${btoa('user:100%')}`);
  expect(await ringAt(`http://${host}/moved`)).toBe(`${host} was not reached: unexpected redirect.`);
  const entries = await service.owner('GET', '/ledger');
  expect(entries).toMatchObject(Array(2).fill({ event: 'webhook.set', subject: host }));
  expect(JSON.stringify(entries)).not.toContain('private-topic');
});

/** A feature that raises these notices as the service starts, and as it stops. */
function raising({ atLoad = [], atStart = [], atStop = [] }) {
  function createFeature({ notices }) {
    const raise = (texts) => texts.forEach((text) => void notices.emit('notice', { kind: 'held', text }));
    raise(atLoad);
    return { start: () => raise(atStart), stop: () => raise(atStop) };
  }
  return defineFeature({ name: 'raising', isInUse: () => true, load: async () => ({ createFeature }) });
}

/** The data folder of a stopped service whose bell calls only the webhook. */
async function folderWithWebhook() {
  const { api, stop, dataDir } = await startInProcess();
  await api(bell.change, { body: { webhook: `http://${host}/topic`, mute: ['desktop'] } });
  await stop();
  posts.length = 0;
  return dataDir;
}

test('notices that are raised while the service starts load the bell, and ring in their order', async () => {
  const early = raising({ atLoad: ['one', 'two'], atStart: ['three'] });
  await startInProcess({ dataDir: await folderWithWebhook(), features: [...features, early] });
  await expect.poll(() => posts.map(({ body }) => body)).toEqual(['one\ntwo\nthree']);
});

test('a notice that is raised while the service stops neither loads the bell nor logs an error', async () => {
  const late = raising({ atStop: ['late'] });
  const { stop, assembly, paths } = await startInProcess({ features: [...features, late] });
  await stop();
  expect(assembly.features.loaded().some(({ onNotice }) => onNotice)).toBe(false);
  expect(readFileSync(paths.log, 'utf8')).not.toContain('notice');
});

test("Hermes's own turn rings, and a subagent's does not", async () => {
  const service = await startInProcess({ dataDir: await folderWithWebhook() });
  const { api } = await service.agent('Hermes');
  const texts = {
    conversation: 'a',
    chat: '',
    typedIn: '',
    task: '',
    platform: 'cli',
    directory: '',
    backend: 'local',
  };
  for (const ancestors of [['parent'], []]) {
    const place = { ...texts, process: 2, parentProcess: 1, ancestors };
    await api('POST', '/hermes/events', { event: 'turn_ended', place });
  }
  await expect.poll(() => posts.map(({ body }) => body)).toEqual(['Hermes has finished its turn.']);
});
