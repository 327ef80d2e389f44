import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { atFileEnd } from '../../../../test/support/service.ts';

export const relayAddress = '10.77.1.1';
export const hostAddress = '10.77.1.2';
export const unshare = ['unshare', '--user', '--map-root-user', '--net'];

/** Why this system cannot make the namespaces, if it cannot. */
export function namespaceObstacle() {
  const { status, stderr, error } = spawnSync(unshare[0], [...unshare.slice(1), 'ip', 'link', 'add', 'type', 'veth']);
  return status === 0 ? undefined : (error?.message ?? String(stderr).trim());
}

/** A namespace lasts while its holder does, and that ends with its input. `under` runs a command inside. */
export async function namespaceMadeBy([command, ...args]) {
  const holder = spawn(command, [...args, 'sh', '-c', 'ip link set lo up && echo && cat'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  atFileEnd(() => holder.stdin.end());
  await once(holder.stdout, 'data');
  const under = ['nsenter', '--target', String(holder.pid), '--user', '--net', '--preserve-credentials'];
  const run = (words, options) =>
    execFileSync(under[0], [...under.slice(1), ...words], { encoding: 'utf8', ...options });
  return {
    pid: holder.pid,
    under,
    run,
    ip: (...lines) => run(['ip', '-batch', '-'], { input: `${lines.join('\n')}\n` }),
  };
}

/**
 * guest ── relay ── host, with no way out to any real network. The guest has no route to the host,
 * and the relay has one only for replies from its port 443, as if the host were behind a router.
 */
export async function threeNetworks() {
  const relay = await namespaceMadeBy(unshare);
  const host = await namespaceMadeBy([...relay.under, 'unshare', '--net']);
  const guest = await namespaceMadeBy([...relay.under, 'unshare', '--net']);
  relay.ip(
    `link add name to-host type veth peer name uplink netns ${host.pid}`,
    `link add name to-guest type veth peer name uplink netns ${guest.pid}`,
    `address add ${relayAddress}/24 dev to-host`,
    'address add 10.77.2.1/24 dev to-guest',
    'link set to-host up',
    'link set to-guest up',
    `rule add priority 10 to ${hostAddress} ipproto tcp sport 443 lookup main`,
    `rule add priority 11 to ${hostAddress} unreachable`,
  );
  host.ip(`address add ${hostAddress}/24 dev uplink`, 'link set uplink up');
  // Chromium drops its requests when the network changes, as when an IPv6 address or the carrier comes up late.
  guest.ip(
    'link set uplink addrgenmode none',
    'address add 10.77.2.2/24 dev uplink',
    'link set uplink up',
    `route add ${relayAddress} via 10.77.2.1`,
  );
  await expect.poll(() => guest.ip('link show uplink')).toContain('state UP');
  return { relay, host, guest };
}
