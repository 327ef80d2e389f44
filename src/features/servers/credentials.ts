import type { Vault, VaultSlot } from '../../platform/vault/types.ts';

const kinds = ['launch', 'values', 'oauth'] as const;

/** Servers' places in the vault: typed environments and headers, supplied values, OAuth tokens. */
export class CredentialStore {
  constructor(private readonly vault: Pick<Vault, 'slot'>) {}

  of<T>(server: string, kind: (typeof kinds)[number]): VaultSlot<T> {
    return this.vault.slot(`tools/${server}/${kind}`);
  }

  forget(server: string): void {
    for (const kind of kinds) this.of(server, kind).set(undefined);
  }
}
