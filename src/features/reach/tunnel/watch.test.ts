import { expect, test } from 'vitest';
import { watchTunnel } from './watch.ts';

const origin = 'https://a.trycloudflare.com';

/** An hour of watching on a counted clock. `world` says how things stand at each second. */
async function anHourOf(world) {
  const seen = { now: 0, probes: [], states: [] };
  const ending = await watchTunnel({
    connectedOrigin: async () => (world(seen.now).disconnected ? undefined : origin),
    probe: async () => seen.probes.push(seen.now) && world(seen.now).failure,
    dnsSeconds: 20,
    async pause(seconds) {
      seen.now += seconds;
      if (seen.now > 3600) throw new Error('kept');
    },
    report: ({ state }) => seen.states.at(-1) === state || seen.states.push(state),
  }).catch((error) => error.problem?.code ?? error.message);
  return { ...seen, ending };
}

test('a new name is not looked up before the DNS can know it', async () => {
  expect((await anHourOf(() => ({}))).probes[0]).toBeGreaterThanOrEqual(20);
});

test.each([
  ['a short outage', (now) => ({ disconnected: now > 100 && now < 400 }), ['reachable', 'unreachable', 'reachable']],
  ['a full tunnel', () => ({ failure: { status: 429, detail: 'full' } }), ['reachable']],
  ['a lookup that fails here', () => ({ failure: { detail: 'ENOTFOUND' } }), ['unreachable']],
])('the address is kept through %s', async (_name, world, states) => {
  expect(await anHourOf(world)).toMatchObject({ ending: 'kept', states: ['opening', ...states] });
});

test.each([
  ['never connects', () => ({ disconnected: true }), 'tunnel_disconnected'],
  ['stays disconnected', (now) => ({ disconnected: now > 100 }), 'tunnel_disconnected'],
  ['Cloudflare no longer knows', () => ({ failure: { status: 530, detail: '1033' } }), 'not_answering'],
])('a connector that %s is replaced', async (_name, world, ending) => {
  expect(await anHourOf(world)).toMatchObject({ ending });
});
