import { markerFor } from '../contract/secrets.ts';
import type { EnvMasking } from '../types.ts';
import { envSecretsIn } from './env-file.ts';
import { createMasker, type Masker, type Target } from './masker.ts';

/** Masks each secret value of the `.env` files that it has been shown, with a marker that names its variable. */
export function createEnvMasker(openText: string): EnvMasking {
  const targets = new Map<string, Target>();
  const names = new Set<string>();
  let masker: Masker | undefined;
  const current = (): Masker => {
    masker ??= createMasker([...targets.values()]);
    return masker;
  };
  return {
    names,
    learn(file, { isReadable }) {
      for (const { name, value, onlyAfter } of envSecretsIn(file, openText)) {
        const key = JSON.stringify([value, onlyAfter, isReadable]);
        names.add(name);
        if (targets.has(key)) continue;
        targets.set(key, { value, onlyAfter, marker: markerFor(name), inParts: isReadable, held: true });
        masker = undefined;
      }
    },
    mask: (text) => current().mask(text),
    maskDeep: (value) => current().maskDeep(value),
  };
}
