import { execFileSync } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { holdConnection } from '../src/features/reach/relay/connection.ts';
import { PING_SECONDS } from '../src/platform/address/relay-wire.ts';
import { enrolmentKey, newIdentity, relayEnv, startRelayProgram } from '../test/support/relay.ts';
import { atFileEnd, endFile } from '../test/support/service.ts';
import { callsPerSecond, type Echo } from './support/load.ts';
import { type Benchmark, type Figure, interleave } from './support/measure.ts';
import { echoThrough, startSharelet } from './support/sharelet.ts';

/** The same link of the same service, called through the relay and at its own port. */
async function carriedRuns(quick: boolean): Promise<Figure[]> {
  const relay = await startRelayProgram(['--carry']);
  const { link, echo } = await startSharelet({ args: ['--relay-url', relay.origin], env: relayEnv, localOnly: false });
  while ((await relay.health()).hosts === 0) await sleep(50);
  const throughRelay = echoThrough(link.url);

  async function compare(name: string, wrap: (echo: Echo) => Echo, connections: number, seconds: number) {
    const load = { connections, seconds: quick ? 0.5 : seconds };
    const rates = await interleave(quick ? 1 : 5, {
      ours: () => callsPerSecond(wrap(throughRelay), load),
      peer: () => callsPerSecond(wrap(echo), load),
    });
    return { name: `${name} through a carrying relay, against direct`, ...rates, unit: 'runs/s', target: 0.5 };
  }
  return [await compare('Durable runs', (plain) => plain, 32, 3), await compare('Runs of 1 MB', padded, 4, 1)];
}

const padding = 'x'.repeat(1_000_000);
const padded =
  (echo: Echo): Echo =>
  async (text) => {
    const reply = await echo(text + padding);
    return reply.endsWith(padding) ? reply.slice(0, -padding.length) : reply.slice(0, 300);
  };

/** Each host is the service's own relay client, with its own key, pings and checks of its presence. */
async function idleHosts(quick: boolean): Promise<Figure> {
  const hosts = quick ? 500 : 5000;
  // As behind nginx, where all connections come from one address.
  const relay = await startRelayProgram(['--carry', '--trust-proxy', '127.0.0.1']);
  const leaving = new AbortController();
  setMaxListeners(0, leaving.signal);
  atFileEnd(() => leaving.abort());
  const shared = { relayOrigin: relay.origin, enrolmentKey, signal: leaving.signal, address: () => undefined };
  const join = () =>
    new Promise((onWelcome, reject) => {
      // No guest calls, so nothing is ever sent to the guest origin.
      holdConnection({ ...shared, identity: newIdentity(), guestOrigin: relay.origin, onWelcome }).catch(reject);
    });
  await pLimit(32).map(Array.from({ length: hosts }), join);

  let kibibytes = 0;
  for (let second = 0; second < (quick ? 1 : 2 * PING_SECONDS); second++) {
    await sleep(1000);
    kibibytes = Math.max(kibibytes, Number(execFileSync('ps', ['-o', 'rss=', '-p', String(relay.pid)])));
  }
  const held = (await relay.health()).hosts;
  if (held !== hosts) throw new Error(`Only ${held} of ${hosts} hosts stayed connected.`);
  const name = `Relay memory with ${hosts.toLocaleString('en')} idle hosts`;
  return { name, ours: (kibibytes * 1024) / 1e6, unit: 'MB', limit: 500 };
}

export default (async ({ quick }) => {
  const runs = await carriedRuns(quick);
  await endFile();
  return [...runs, await idleHosts(quick)];
}) satisfies Benchmark;
