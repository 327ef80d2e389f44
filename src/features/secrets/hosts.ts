import { coversUrl, isSecureUrl, parseHost, splitHost } from '../../platform/contract/hosts.ts';

/** A new host in the form that a secret keeps and shows: with no final dot, and without the default port. */
export function keptHost(typed: string): string | undefined {
  const entry = parseHost(typed);
  if (!entry) return undefined;
  const { name, port = 443 } = splitHost(entry);
  return name.replace(/\.$/, '') + (port === 443 ? '' : `:${port}`);
}

/** Only over HTTPS, or on this computer. A host with no port stands for the default port alone. */
export function isBoundTo(hosts: string[], address: string): boolean {
  const url = URL.parse(address);
  return url !== null && isSecureUrl(url) && hosts.some((host) => coversUrl(host, url));
}
