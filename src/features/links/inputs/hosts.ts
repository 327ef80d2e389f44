import { coversUrl } from '../../../platform/contract/hosts.ts';

/**
 * The address as the tool gets it, if its host is listed. It is written out afresh, so that the tool's parser cannot
 * find another host in it than ours did.
 */
export function addressWithin(hosts: string[], given: string, isBareHost: boolean): string | undefined {
  const text = given.trim();
  const address = isBareHost ? `https://${text}` : text;
  // No host can hide behind a space, but a tool that splits at spaces would find a second address there.
  if (!URL.canParse(address) || /\s\S+:\/\//.test(text)) return undefined;
  const url = new URL(address);
  const { protocol, username, password, host, href } = url;
  if (!/^https?:$/.test(protocol) || username || password) return undefined;
  if (!hosts.some((entry) => coversUrl(entry, url)) || !/^[\w.:[\]-]+$/.test(host)) return undefined;
  if (!isBareHost) return href;
  return href === `https://${host}/` ? host : undefined;
}
