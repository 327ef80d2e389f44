import Fastify from 'fastify';
import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { features } from '../../../programs/features.ts';
import { route, typed } from '../../contract/route.ts';
import { claimantOf } from '../listener.ts';
import { createOwnerDoor } from '../owner-door.ts';
import { serve } from '../serve.ts';
import { proofOfService } from '../service-record.ts';

const service = await startInProcess();
const { owner, assembly } = service;
const withKey = (key) => service.send(`${service.origins.console}/api`, key);

test('the service says where it is, and proves itself to a caller with no key', async () => {
  expect(await owner('GET', '/status')).toMatchObject({ pid: process.pid, console: service.origins.console });
  expect(await codeOf(withKey('none')('GET', '/status'))).toBe('unauthorized');
  const { proof } = await withKey('none')('GET', '/proof?challenge=abc');
  expect(proof).toBe(proofOfService(assembly.records.owner, 'abc'));
});

test('a ticket buys one session, which then hears of changes', async () => {
  const { url } = await owner('POST', '/tickets');
  const ticket = new URLSearchParams(url.split('#')[1]).get('ticket');
  const asConsole = withKey((await withKey('')('POST', '/sessions', { ticket })).session);
  expect(await codeOf(withKey('')('POST', '/sessions', { ticket }))).toBe('unauthorized');

  const { version } = await asConsole('GET', '/changes');
  const next = asConsole('GET', `/changes?since=${version}`);
  await owner('PUT', '/pause', { paused: true });
  expect((await next).topics).toContain('pause');
});

test.each([
  [{}, /needs a sentence/],
  [{ loosens: 'depends' }, /needs a sentence/],
  [{ loosens: 'depends', sentence: 'sign.x' }, /"loosens" function/],
])("the owner's door does not serve a route that says only %j", async (terms, complaint) => {
  const ownerRoutes = (api) => serve(api, route('POST', '/x', { reply: typed(), ...terms }), () => ({}));
  await expect(createOwnerDoor({ core: assembly.core }, [{ ownerRoutes }]).ready()).rejects.toThrow(complaint);
});

/** Each address that a part answers at, on the console's listener and on the guests'. */
async function addressesOf(part) {
  const found = { paths: Object.keys(part.sockets ?? {}), guestPaths: [] };
  async function collect(list, prefix, register) {
    const app = Fastify();
    app.addHook('onRoute', ({ url }) => void list.push(url));
    await app.register(async (scope) => register?.(scope), { prefix });
    await app.ready();
  }
  await collect(found.paths, '/api', part.ownerRoutes?.bind(part));
  await collect(found.paths, '/agent', part.agentRoutes?.bind(part));
  await collect(found.paths, '', part.keylessRoutes?.bind(part));
  for (const door of ['public', 'local']) await collect(found.guestPaths, '', (app) => part.guestRoutes?.(app, door));
  return found;
}

/** The addresses of a part whose requests would go to another, or to the platform. */
async function straysOf(part, name) {
  return Object.entries(await addressesOf(part)).flatMap(([listener, urls]) => {
    const mounts = features.map((each) => ({ name: each.name, paths: each[listener] }));
    return urls.filter((url) => claimantOf(mounts, url)?.name !== name);
  });
}

test.each(features)('each route of $name lies below its paths', async (definition) => {
  expect(await straysOf(await assembly.features.load(definition), definition.name)).toEqual([]);
});

test("no feature's paths hide a route of the platform, and a stray route is noticed", async () => {
  for (const part of assembly.own) expect(await straysOf(part, undefined)).toEqual([]);
  const stray = { ownerRoutes: (app) => app.post('/gated-tools-too', () => ({})) };
  expect(await straysOf(stray, 'gate')).toEqual(['/api/gated-tools-too']);
});

test('asking it to stop is answered first', async () => {
  expect(await owner('POST', '/stop')).toEqual({ stopping: true });
  await assembly.stopRequested;
});
