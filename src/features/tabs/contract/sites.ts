import { looksLocal } from '../../../platform/contract/hosts.ts';

// How the addresses of lent tabs are compared with the owner's lists. `URL` settles case, IDN and the forms of an IP address.

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '0.0.0.0', '[::1]', '[::]'];
const HOST = /^(\[[\d:a-f]+\]|[\w-]+(\.[\w-]+)*)$/;

function withoutTrailingDots(hostname: string): string {
  let end = hostname.length;
  while (hostname[end - 1] === '.') end--;
  return hostname.slice(0, end);
}

/** One name for every spelling of a host. */
function hostOf({ hostname }: URL): string {
  const mapped = /^\[::ffff:([\da-f]{1,4}):([\da-f]{1,4})\]$/.exec(hostname)?.slice(1);
  const host = mapped
    ? new URL(`http://0x${mapped.map((half) => half.padStart(4, '0')).join('')}`).hostname
    : withoutTrailingDots(hostname);
  return LOOPBACK_NAMES.includes(host) ? 'localhost' : host;
}

/** The ways in which `URL` may write a host that has this one name. */
export function spellingsOf(host: string): string[] {
  const names = host === 'localhost' ? LOOPBACK_NAMES : [host];
  const addresses = names.filter((name) => /^[\d.]+$/.test(name));
  return [...names, ...addresses.map((address) => new URL(`http://[::ffff:${address}]`).hostname)];
}

function portOf({ port, protocol }: URL): string {
  return port || (protocol === 'https:' ? '443' : '80');
}

function parse(address: string): URL | undefined {
  return URL.canParse(address) ? new URL(address) : undefined;
}

/** The address of a web page, or of the page that made a `blob:` address. */
export function webAddress(address: string): URL | undefined {
  const url = parse(address.replace(/^blob:/i, ''));
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

/** What an approval is for: one scheme, host and port. */
export function siteOf(url: URL): string {
  return `${url.protocol}//${withoutTrailingDots(url.hostname)}${url.port && `:${url.port}`}`;
}

/** A site as people type or paste it. With no scheme it is https, except on this computer. */
function typedAddress(typed: string): URL | undefined {
  const text = typed
    .replace(/\p{Cf}/gu, '')
    .trim()
    .replace(/^["'“”‘’<]|["'“”‘’>]$/g, '');
  if (/\s/.test(text)) return undefined;
  const hasScheme = text.includes('://');
  const url = webAddress(hasScheme ? text : `http://${text}`);
  if (!url || url.username || !HOST.test(withoutTrailingDots(url.hostname))) return undefined;
  return hasScheme || looksLocal(hostOf(url)) ? url : webAddress(`https://${text}`);
}

/** The site that a typed address belongs to, or undefined if it is no web address. */
export function typedSite(typed: string): string | undefined {
  const url = typedAddress(typed);
  return url && siteOf(url);
}

/**
 * A rule that covers a host and every name under it, on any port. Only on this computer does a port count, as each
 * one there is another program.
 */
export function typedHostRule(typed: string): string | undefined {
  const url = typedAddress(typed.replace(/^(\s*(?:https?:\/\/)?)\*?\./i, '$1'));
  if (!url) return undefined;
  const host = hostOf(url).replace(/^(www\.)+(?=.+\.)/, '');
  return host === 'localhost' && url.port ? `${host}:${url.port}` : host;
}

/** The rule that covers the address, if any does. */
export function coveringRule(rules: ReadonlySet<string>, url: URL): string | undefined {
  // No name in use is longer.
  const labels = hostOf(url).slice(-255).split('.');
  return labels
    .map((_, start) => labels.slice(start).join('.'))
    .flatMap((name) => [name, `${name}:${portOf(url)}`])
    .find((name) => rules.has(name));
}

/** The entries of a list such as `HERMES_TABS_OWN_HOSTS`. */
export function listed(text: string): string[] {
  return text.split(/[\s,;，、]+/).filter(Boolean);
}
