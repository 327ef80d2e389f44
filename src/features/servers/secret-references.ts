import type { JsonObject } from '../../platform/contract/json.ts';
import { referencedNames, secretReference } from '../../platform/vault/contract/secrets.ts';
import type { Vault } from '../../platform/vault/types.ts';
import type { Launch } from './launch.ts';

/** The vault's secrets that a server was approved with. */
export function secretsOf(identity: JsonObject): string[] {
  return referencedNames(JSON.stringify([identity.env, identity.headers]));
}

/** Fills each `{{secret:NAME}}` in a launch's variables or headers. */
export async function withSecrets(
  launch: Launch,
  { name: server, identity }: { name: string; identity: JsonObject },
  secrets: Pick<Vault, 'lendToServer'>,
): Promise<{ launch: Launch; values: string[] }> {
  const isRemote = 'url' in launch;
  if (referencedNames(isRemote ? launch.url : [launch.command, ...launch.args].join(' ')).length > 0) {
    throw new Error(
      '{{secret:NAME}} can stand only in a variable or a header. Other programs can read arguments and addresses.',
    );
  }
  const values = new Map<string, string>();
  for (const name of secretsOf(identity)) {
    values.set(name, await secrets.lendToServer(name, server, isRemote ? launch.url : undefined));
  }
  // A reference that came in through another variable was not approved, and stays as it is.
  const filled = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(record).map(([key, text]) => [
        key,
        text.replace(secretReference, (all, name) => values.get(name) ?? all),
      ]),
    );
  return {
    launch: isRemote ? { ...launch, headers: filled(launch.headers) } : { ...launch, env: filled(launch.env) },
    values: [...values.values()],
  };
}
