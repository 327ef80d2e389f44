import { Refusal } from '../contract/errors.ts';
import type { Core } from '../core.ts';
import { UNNAMED_MARKER } from './contract/secrets.ts';
import { SealedFile } from './sealed-file.ts';
import { StoredSecrets } from './stored-secrets.ts';
import type { Lender, Masking, Vault } from './types.ts';

/** The vault as the feature that lends secrets sees it. */
export interface SecretStore {
  secrets: StoredSecrets;
  /** Other features borrow a secret through this lender, under its rules. */
  setLender(lender: Lender): void;
}

export interface OpenVault {
  /** Masks the owner's secrets. */
  masking: Masking;
  secretStore: SecretStore;
  /** For a feature whose slots have ids that start with `slotPrefix` and a slash. */
  vaultFor(slotPrefix: string): Vault;
  /** Await it before any text is masked while a secret is stored, and before a feature gets the vault. */
  loadMasker(): Promise<void>;
}

const importMasker = async () => ({
  ...(await import('./masking/masker.ts')),
  ...(await import('./masking/env-masker.ts')),
});

/** The owner's secrets are masked whether or not anything lends them. */
export function openVault(core: Pick<Core, 'paths' | 'maskLog'>): OpenVault {
  let loaded: Awaited<ReturnType<typeof importMasker>> | undefined;
  let lender: Lender | undefined;
  const file = new SealedFile(core.paths.stateDir);
  const secrets = new StoredSecrets(file.slot('secrets'), (targets) => masker().createMasker(targets));
  const masking: Masking = {
    mask: (text) => secrets.masker().mask(text),
    maskDeep: (value) => secrets.masker().maskDeep(value),
  };
  core.maskLog(masking.mask);

  function masker(): NonNullable<typeof loaded> {
    if (!loaded) throw new Error('The masker is not loaded yet.');
    return loaded;
  }

  function lenderOf(name: string): Lender {
    secrets.get(name);
    if (!lender) throw new Refusal('forbidden', 'This Sharelet does not lend secrets.');
    return lender;
  }

  const vaultFor = (slotPrefix: string): Vault => ({
    ...masking,
    slot(id) {
      if (!id.startsWith(`${slotPrefix}/`)) throw new Error(`The vault slot ${id} is not under ${slotPrefix}/.`);
      return file.slot(id);
    },
    maskingOf: (values, reader) =>
      masker().createMasker(
        values.map((value) => ({
          value,
          marker: UNNAMED_MARKER,
          inParts: reader === 'owner',
          held: value.length >= (reader === 'owner' ? 4 : 8),
        })),
      ),
    envMasking: (openText) => masker().createEnvMasker(openText),
    has: (name) => secrets.find(name) !== undefined,
    onChange: (listener) => secrets.onChange(listener),
    lendToSite: async (name, url, call) => lenderOf(name).lendToSite(name, url, call),
    lendToService: async (name, user) => lenderOf(name).lendToService(name, user),
    async lendToServer(name, server, url) {
      if (!secrets.find(name))
        throw new Refusal('not_found', `It needs the secret ${name}. Run "sharelet secret set ${name}".`);
      return lenderOf(name).lendToServer(name, server, url);
    },
  });

  return {
    masking,
    vaultFor,
    secretStore: {
      secrets,
      setLender(given) {
        lender = given;
      },
    },
    async loadMasker() {
      if (loaded) return;
      loaded = await importMasker();
      // Before the service listens, or the first line of a log would stop every link for this.
      await secrets.prepare();
    },
  };
}
