/** `example.com`, `*.example.com` or `localhost:8080` in the form that URLs give them, or nothing if it is no host. */
export function parseHost(given: string): string | undefined {
  const [, wildcard = '', host] = /^(?:https?:\/\/)?(\*\.)?([^/?#@*\\\s]+)\/?$/i.exec(given.trim()) ?? [];
  if (!host || !URL.canParse(`http://${host}`)) return undefined;
  const port = /:\d+$/.exec(host)?.[0] ?? '';
  return `${wildcard}${new URL(`http://${host}`).hostname}${port}`;
}

/**
 * The address as the tool gets it, if its host is listed. It is written out afresh, so that the tool's parser cannot
 * find another host in it than ours did.
 */
export function addressWithin(hosts: string[], given: string, isBareHost: boolean): string | undefined {
  const text = given.trim();
  const address = isBareHost ? `https://${text}` : text;
  // No host can hide behind a space, but a tool that splits at spaces would find a second address there.
  if (!URL.canParse(address) || /\s\S+:\/\//.test(text)) return undefined;
  const { protocol, username, password, hostname, port, host, href } = new URL(address);
  if (!/^https?:$/.test(protocol) || username || password) return undefined;
  const names = port ? [host] : [hostname, `${hostname}:${protocol === 'https:' ? 443 : 80}`];
  const isListed = hosts.some((listed) =>
    names.some((name) => (listed.startsWith('*.') ? name.endsWith(listed.slice(1)) : name === listed)),
  );
  if (!isListed || !/^[\w.:[\]-]+$/.test(host)) return undefined;
  if (!isBareHost) return href;
  return href === `https://${host}/` ? host : undefined;
}
