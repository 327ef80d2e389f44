import { Refusal } from '../../../platform/contract/errors.ts';
import { holdsCredential } from '../../../platform/vault/credential-names.ts';

/** These are credentials only in an address, where they sign a person in. */
const signInParameter = /(code|session(_?id)?|sig(nature)?)$/i;

/** An address without its user and password, and with the values of credential parameters hidden. */
export function withoutCredentials(url: string): string {
  const parts = url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1').split(/(?=[&#])/);
  return parts.map(withoutValue).join('');
}

/** Besides the parameter that it starts with, a part may have one after each `?`. */
function withoutValue(part: string): string {
  for (const { 0: start, 1: name = '', index } of part.matchAll(/[?&#]([^=?]{1,60})=(?=.)/gs)) {
    if (holdsCredential(name) || signInParameter.test(name)) return `${part.slice(0, index)}${start}(hidden)`;
  }
  return part;
}

/** An address as a person would type it. With no scheme it is https, or http on this computer. */
export function fullAddress(typed: string): string {
  const text = typed.trim();
  // Reads show a site's own links like this, and "https:///cart" would be the host "cart".
  if (/^(\/(?!\/)|\.\.?\/|[?#])/.test(text))
    throw new Refusal('invalid_input', `"${typed}" is only a part of an address. Put the site in front of it.`);
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])([:/?#]|$)/i.test(text);
  const address = hasScheme ? text : `${isLocal ? 'http' : 'https'}://${text}`;
  if (!URL.canParse(address)) throw new Refusal('invalid_input', `"${typed}" is not a web address.`);
  const { href, protocol } = new URL(address);
  if (/^https?:$/.test(protocol) || href === 'about:blank') return href;
  throw new Refusal('forbidden', 'Only http and https addresses can be opened.');
}
