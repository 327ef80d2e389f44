import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { startInProcess } from '../../test/support/in-process.ts';
import { agentTool, dataResult } from './calls/agent-tool.ts';
import { defineFeature } from './definition.ts';

/** A feature with one route, which notes what it was given and what happens to it. */
function madeUp(name, events, more = {}) {
  const given = {};
  const createFeature = (platform, needed) => {
    Object.assign(given, { platform, needed });
    return {
      api: `${name}'s interface`,
      prepare: async () => void events.push(`prepare ${name}`),
      start: () => events.push(`start ${name}`),
      stop: () => void events.push(`stop ${name}`),
      ownerRoutes: (app) => app.get(`/${name}`, () => ({ name })),
      agentTools: () => [],
    };
  };
  const load = vi.fn(async () => ({ createFeature }));
  return Object.assign(defineFeature({ name, paths: [`/api/${name}`], load, ...more }), { given });
}

test('a feature loads once, at its first request, after what it needs, and stops before that', async () => {
  const events = [];
  const pump = madeUp('pump', events);
  const [garden, idle] = [madeUp('garden', events, { needs: { pump } }), madeUp('idle', events)];
  const service = await startInProcess({ features: [garden, idle, pump] });
  await service.owner('GET', '/overview');
  await expect(service.owner('GET', '/gardens')).rejects.toMatchObject({ code: 'not_found' });
  expect(events).toEqual([]);

  const answers = await Promise.all([service.owner('GET', '/garden'), service.owner('GET', '/garden?again')]);
  expect(answers).toEqual([{ name: 'garden' }, { name: 'garden' }]);
  expect(garden.given.needed).toEqual({ pump: "pump's interface" });
  await service.stop();
  expect(events).toEqual(['prepare pump', 'start pump', 'prepare garden', 'start garden', 'stop garden', 'stop pump']);
  expect(idle.load).not.toHaveBeenCalled();
});

test('a feature that has something stored is loaded before any request', async () => {
  const events = [];
  const garden = madeUp('garden', events, { isInUse: ({ setting }) => setting('plants', 0).get() > 0 });
  const service = await startInProcess({ features: [garden] });
  await service.assembly.core.setting('plants', 0).set(1);
  expect(events).toEqual([]);
  await service.restart();
  expect(events).toEqual(['prepare garden', 'start garden']);
});

test('an agent loads the features whose tools it is offered, and no others', async () => {
  const offered = (name) => madeUp(name, [], { toolGroup: name, loadsFor: ['agents'] });
  const features = [offered('garden'), offered('pump'), offered('shed')];
  const service = await startInProcess({ features });
  await service.owner('POST', '/features-off/add', { name: 'shed' });
  const { api } = await service.agent();
  const loads = () => features.map(({ load }) => load.mock.calls.length);
  await api('GET', '/tools?only=pump');
  expect(loads()).toEqual([0, 1, 0]);
  await api('GET', '/tools');
  expect(loads()).toEqual([1, 1, 0]);
});

test('a request whose feature fails to load is refused, and the next one tries again', async () => {
  const garden = madeUp('garden', []);
  garden.load.mockRejectedValueOnce(Object.assign(new Error('too many open files'), { code: 'EMFILE' }));
  const service = await startInProcess({ features: [garden] });
  await expect(service.owner('GET', '/garden')).rejects.toThrow('too many files open');
  expect(await service.owner('GET', '/garden')).toEqual({ name: 'garden' });
});

test("a feature's routes stand behind the door's checks", async () => {
  const service = await startInProcess({ features: [madeUp('garden', [])] });
  const door = `${service.origins.console}/api`;
  await expect(service.send(door, (await service.agent()).key)('GET', '/garden')).rejects.toMatchObject({
    code: 'unauthorized',
  });
  const fromAnotherSite = service.send(door, service.ownerKey, { origin: 'https://other.example' });
  await expect(fromAnotherSite('GET', '/garden')).rejects.toMatchObject({ code: 'forbidden' });
  const atGuestDoor = service.send(`${service.origins.guest}/api`, service.ownerKey);
  await expect(atGuestDoor('GET', '/garden')).rejects.toMatchObject({ code: 'not_found' });
});

test('a feature gets the abilities that it names, and none that approves or resumes', async () => {
  const garden = madeUp('garden', [], { uses: ['approvals'], isInUse: () => true });
  await startInProcess({ features: [garden] });
  const { platform } = garden.given;
  expect(Object.keys(platform).sort().join(' ')).toBe(
    'agents approvals changes ledger log notices paths pause setting sign store',
  );
  const requests = platform.approvals.of({ name: 'water', title: () => 'Water the garden' });
  const powers = [platform.approvals, requests, platform.agents, platform.pause].flatMap(Object.keys);
  expect(powers.filter((name) => /^(approve|set|enrol|restore)$/.test(name))).toEqual([]);
});

test('a request that waits across a restart can be approved, though nothing else loads its feature', async () => {
  const grant = vi.fn(() => 'watered');
  let requests: unknown;
  const createFeature = ({ approvals }) => {
    requests = approvals.of({ name: 'water', title: () => 'Water the garden', grant });
    return {};
  };
  const garden = defineFeature({ name: 'garden', uses: ['approvals'], load: async () => ({ createFeature }) });
  const first = await startInProcess({ features: [garden] });
  await first.assembly.features.load(garden);
  const { id, digest } = await requests.ask({ asker: { id: 'a', name: 'Agent' }, action: {} });
  const second = await first.restart();
  expect(await second.owner('POST', `/approvals/${id}/approve`, { digest })).toMatchObject({ outcome: 'watered' });
});

/** A feature with one tool, named as it is. `parts` replace what it would have. */
function withTool(name, parts = {}) {
  const tool = agentTool({ name, description: name, input: z.object({}), run: () => dataResult({ ran: name }) });
  const createFeature = () => ({ agentTools: () => [tool], ...parts });
  return defineFeature({ name, toolGroup: name, loadsFor: ['agents'], load: async () => ({ createFeature }) });
}
const fail = () => {
  throw new Error('no water');
};

test.each(['prepare', 'start'])(
  'a feature whose %s fails offers nothing, is named, and leaves the rest working',
  async (step) => {
    const stop = vi.fn();
    const service = await startInProcess({ features: [withTool('pump', { [step]: fail, stop }), withTool('rake')] });
    const agent = await service.agent();
    for (const tries of [1, 2]) {
      expect((await agent.api('GET', '/tools')).tools.map(({ name }) => name)).toEqual(['rake']);
      expect(stop).toHaveBeenCalledTimes(tries);
    }
    expect(await agent.call('pump')).toMatchObject({ isError: true });
    expect(await agent.use('rake')).toEqual({ ran: 'rake' });
    expect(await service.owner('GET', '/findings')).toMatchObject([
      { problem: 'The feature "pump" did not load: no water' },
    ]);
  },
);

test('a feature that fails to stop keeps neither the others nor the data folder', async () => {
  const stop = vi.fn();
  const service = await startInProcess({ features: [withTool('rake', { stop }), withTool('pump', { stop: fail })] });
  await (await service.agent()).use('pump');
  const again = await service.restart();
  expect(stop).toHaveBeenCalledOnce();
  expect(await again.owner('GET', '/findings')).toEqual([]);
});

test('a request whose feature is gone cannot be approved, and can be denied', async () => {
  const service = await startInProcess();
  await (await service.agent()).call('gate_challenge', { action: 'Water the fern' });
  await service.stop();
  const { owner } = await startInProcess({ dataDir: service.dataDir, features: [] });
  const [{ id, digest }] = await owner('GET', '/approvals');
  await expect(owner('POST', `/approvals/${id}/approve`, { digest })).rejects.toMatchObject({ code: 'conflict' });
  expect((await owner('POST', `/approvals/${id}/deny`)).state).toBe('denied');
});

test('a migration that fails names its feature', async () => {
  const garden = madeUp('garden', [], { migrations: [{ sql: 'DROP TABLE beds' }] });
  await expect(startInProcess({ features: [garden] })).rejects.toThrow(/tables of garden.*no such table: beds/);
});
