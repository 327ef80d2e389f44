import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { UNNAMED_MARKER } from './contract/secrets.ts';
import { createEnvMasker } from './masking/env-masker.ts';
import { createMasker } from './masking/masker.ts';
import { SealedFile } from './sealed-file.ts';
import { StoredSecrets } from './stored-secrets.ts';
import type { Lender, Vault } from './types.ts';

/** The vault as the feature that lends secrets sees it. */
export interface SecretStore {
  secrets: StoredSecrets;
  /** Other features borrow a secret through this lender, under its rules. */
  setLender(lender: Lender): void;
}

/** Masks the owner's secrets from the start, whether or not anything lends them. */
export function openVault(core: Core): { vault: Vault; secretStore: SecretStore } {
  const file = new SealedFile(core.paths.stateDir);
  const secrets = new StoredSecrets(core, file.slot('secrets'));
  let given: Lender | undefined;
  core.maskLog((line) => secrets.masker().mask(line));

  function lenderOf(name: string): Lender {
    secrets.get(name);
    if (!given) throw new Refusal('forbidden', 'This Sharelet does not lend secrets.');
    return given;
  }

  return {
    secretStore: {
      secrets,
      setLender(lender) {
        given = lender;
      },
    },
    vault: {
      slot: (id) => file.slot(id),
      mask: (text) => secrets.masker().mask(text),
      maskDeep: (value) => secrets.masker().maskDeep(value),
      maskingOf: (values, reader) =>
        createMasker(
          values.map((value) => ({
            value,
            marker: UNNAMED_MARKER,
            inParts: reader === 'owner',
            held: value.length >= (reader === 'owner' ? 4 : 8),
          })),
        ),
      envMasking: createEnvMasker,
      has: (name) => secrets.find(name) !== undefined,
      onChange: (listener) => secrets.onChange(listener),
      lendToSite: async (name, url, call) => lenderOf(name).lendToSite(name, url, call),
      lendToService: async (name, user) => lenderOf(name).lendToService(name, user),
      async lendToServer(name, server, url) {
        if (!secrets.find(name))
          throw new Refusal('not_found', `It needs the secret ${name}. Run "sharelet secret set ${name}".`);
        return lenderOf(name).lendToServer(name, server, url);
      },
    },
  };
}
