import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import type { Secrets } from '../core/secrets.ts';
import { UNNAMED_MARKER } from '../protocol/secrets.ts';
import { Keeper, type Secret, viewOf } from './keeper.ts';
import { Lending } from './lending.ts';
import { createMasker } from './masking/masker.ts';
import { Vault } from './vault.ts';

/** Secrets that an agent may use and never sees. */
export function createSecrets(core: Core): Feature & Secrets {
  const vault = new Vault(core.paths.stateDir);
  const keeper = new Keeper(core, vault.slot('secrets'));
  const lending = new Lending(core, keeper);

  return {
    slot: (id) => vault.slot(id),
    mask: (text) => keeper.masker().mask(text),
    maskDeep: (value) => keeper.masker().maskDeep(value),
    maskingOf: (values) => createMasker(values.map((value) => ({ value, marker: UNNAMED_MARKER }))),
    lendToSite: async (name, url, call) => ((await lending.toSite([name], url, url, call))[0] as Secret).value,
    lendToService: async (name, user) => (await lending.toService(name, user)).value,
    ownerRoutes(app) {
      app.get('/secrets', () => keeper.all().map(viewOf));
    },
  };
}
