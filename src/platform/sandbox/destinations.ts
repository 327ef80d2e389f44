import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { coversName, splitHost } from '../contract/hosts.ts';
import type { NetworkRules } from './policy.ts';

const WEB_PORTS = [80, 443];
/** Set aside for examples, and so nobody's local network. */
const documentation = ['192.0.2.0/24', '198.51.100.0/24', '203.0.113.0/24', '2001:db8::/32'].map(ipaddr.parseCIDR);

/** Whether an address is neither this computer's nor on its local network. */
export function isPublic(text: string): boolean {
  const address = ipaddr.process(text);
  const isIn = (range: [ipaddr.IPv4 | ipaddr.IPv6, number]): boolean =>
    range[0].kind() === address.kind() && address.match(range);
  // A home network has global IPv6 addresses, while the neighbours of a public IPv4 address are strangers.
  const own = Object.values(networkInterfaces())
    .flatMap((entries) => entries ?? [])
    .map(({ family, address, cidr }) => (family === 'IPv4' ? `${address}/32` : (cidr ?? `${address}/128`)));
  return (address.range() === 'unicast' || documentation.some(isIn)) && !own.map(ipaddr.parseCIDR).some(isIn);
}

/** The web's ports, and any other that the rules name. */
export function portsOf({ hosts }: NetworkRules): number[] {
  return [...new Set([...WEB_PORTS, ...hosts.flatMap((entry) => splitHost(entry).port ?? [])])];
}

/** Whether the rules could allow a name. One that they cannot is never looked up, since a name can carry data. */
export function mayLookUp({ isPublicOpen, hosts }: NetworkRules, hostname: string): boolean {
  return isPublicOpen || hosts.some((entry) => coversName(entry, hostname));
}

/** The addresses at which the rules let a host be reached: on this port or, without one, on any. */
export async function allowedAddresses(rules: NetworkRules, hostname: string, port?: number): Promise<LookupAddress[]> {
  const entries = rules.hosts.filter((entry) => covers(entry, hostname, port));
  if (entries.length === 0 && !rules.isPublicOpen) return [];
  const addresses = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true });
  // Anyone can point a name, also one under a wildcard, at this computer or its network.
  const isNamed = entries.some((entry) => !entry.startsWith('*.'));
  return addresses.filter(({ address }) => isNamed || isPublic(address));
}

/** Connects to the very addresses that were checked, as a second look-up could give others. */
export async function connectTo(addresses: LookupAddress[], port: number): Promise<Socket> {
  const socket = connect({
    host: 'checked.invalid',
    port,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_name, _options, found) => process.nextTick(found, null, addresses),
  });
  await once(socket, 'connect');
  return socket;
}

/** An entry with no port stands for the web's two. */
function covers(entry: string, hostname: string, port?: number): boolean {
  const { port: allowed } = splitHost(entry);
  const ports = allowed === undefined ? WEB_PORTS : [allowed];
  return coversName(entry, hostname) && (port === undefined || ports.includes(port));
}
