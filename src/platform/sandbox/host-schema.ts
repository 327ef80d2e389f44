import { z } from 'zod';
import { normalHost, parseHost } from '../contract/hosts.ts';

function schemaOf(read: (typed: string) => string | undefined): z.ZodType<string, string> {
  return z
    .string()
    .max(4096)
    .transform((given, context) => {
      const entry = read(given);
      if (entry) return entry;
      context.addIssue(`"${given}" is not a host. Write it as example.com, *.example.com or example.com:8443.`);
      return z.NEVER;
    });
}

/** A new entry for a sandbox's list of hosts. */
export const hostSchema = schemaOf(parseHost);
/** An entry to remove, which may be of a form that is no longer accepted. */
export const listedHostSchema = schemaOf(normalHost);
