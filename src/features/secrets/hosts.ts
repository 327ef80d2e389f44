import { isLoopbackHost } from '../../platform/doors/http.ts';

/** A host as people type or paste it, in the form that is kept. Undefined if it is none. */
export function normalHost(typed: string): string | undefined {
  const [, wildcard = '', rest = ''] = /^(?:https?:\/\/)?(\*\.)?(.*?)\/?$/is.exec(typed.trim()) ?? [];
  if (/[\s/\\@?#*,]/.test(rest) || !URL.canParse(`https://${rest}`)) return undefined;
  const host = new URL(`https://${rest}`).host.replace(/\.(?=:|$)/, '');
  return wildcard && !host.includes('.') ? undefined : wildcard + host;
}

/** Only over HTTPS, or on this computer. A host with no port stands for the default port alone. */
export function isBoundTo(hosts: string[], address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, host } = new URL(address);
  if (protocol !== 'https:' && !(protocol === 'http:' && isLoopbackHost(host))) return false;
  return covers(hosts, host);
}

/** `host` may have a wildcard itself. */
export function covers(hosts: string[], host: string): boolean {
  return hosts.some((bound) => (bound.startsWith('*.') ? host.endsWith(bound.slice(1)) : host === bound));
}
