// Lists of hosts, as links, secrets, servers and dry runs keep them. An entry is `name` or `*.name`, with or without `:port`.

/** An entry's two halves. An IPv6 name keeps its brackets, and a wildcard its `*.`. */
export function splitHost(entry: string): { name: string; port?: number } {
  const [, name = '', port] = /^(.*?)(?::(\d+))?$/s.exec(entry) ?? [];
  return { name, port: port === undefined ? undefined : Number(port) };
}

/**
 * An entry as people paste it (with a scheme, capitals or a final slash), spelled as `URL` spells hosts.
 * Use it for entries that were accepted earlier. New ones go through `parseHost`, which refuses more.
 */
export function normalHost(typed: string): string | undefined {
  const [, wildcard = '', host] = /^(?:https?:\/\/)?(\*\.)?([^/?#@*\\\s]+)\/?$/i.exec(typed.trim()) ?? [];
  if (!host || !URL.canParse(`http://${host}`)) return undefined;
  return `${wildcard}${new URL(`http://${host}`).hostname}${/:\d+$/.exec(host)?.[0] ?? ''}`;
}

/** A new entry in its normal form. Undefined if it is no host, or is as wide as `*.com`. */
export function parseHost(typed: string): string | undefined {
  const entry = normalHost(typed);
  const { name, port } = splitHost(entry ?? '');
  const isName = /^(\*\.[\w-]+\.[\w-][\w.-]*|[\w.-]+|\[[\da-f:]+\])$/.test(name);
  return isName && port !== 0 ? entry : undefined;
}

/** Whether an entry covers a host name, on whatever port. `*.name` covers the names below it, and not `name` itself. */
export function coversName(entry: string, hostname: string): boolean {
  const { name } = splitHost(entry);
  return name.startsWith('*.') ? hostname.endsWith(name.slice(1)) : hostname === name;
}

/** Whether an entry covers an HTTP or HTTPS address. One with no port stands for the scheme's default port alone. */
export function coversUrl(entry: string, { protocol, hostname, port }: URL): boolean {
  const usual = protocol === 'https:' ? 443 : 80;
  return coversName(entry, hostname) && (splitHost(entry).port ?? usual) === Number(port || usual);
}

/** Whether an entry allows all that another does. */
export function coversEntry(entry: string, other: string): boolean {
  const { name, port } = splitHost(other);
  return coversName(entry, name) && splitHost(entry).port === port;
}

/** Whether a host, with or without a port, is this computer whatever DNS says. Ask this before allowing something. */
export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i.test(host);
}

/** `isLoopback`, and the names that usually lead to this computer. They prove nothing, so never trust a peer for them. */
export function looksLocal(hostname: string): boolean {
  return isLoopback(hostname) || /(^|\.)localhost\.?$|^(0\.0\.0\.0|\[::\])$/.test(hostname);
}

/** Whether the network cannot read what is sent to an address: it uses HTTPS, or HTTP on this computer. */
export function isSecureUrl({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}
