import { z } from 'zod';

/** An entry of a sandbox's list of hosts, also as people paste it: with a scheme, capitals or a slash at the end. */
export const hostSchema = z
  .string()
  .max(4096)
  .transform((given, context) => {
    const [, wildcard = '', rest] = /^(?:https?:\/\/)?(\*\.)?([^/*@?#\s]+)\/?$/i.exec(given.trim()) ?? [];
    const port = /:\d+$/.exec(rest ?? '')?.[0] ?? '';
    const name = rest && URL.canParse(`http://${rest}`) ? new URL(`http://${rest}`).hostname : '';
    if (/^([\w.-]+|\[[\da-f:]+\])$/.test(name) && port !== ':0' && (!wildcard || name.includes('.')))
      return wildcard + name + port;
    context.addIssue(`"${given}" is not a host. Write it as example.com, *.example.com or example.com:8443.`);
    return z.NEVER;
  });
