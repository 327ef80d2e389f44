import { markerFor } from '../contract/secrets.ts';
import type { EnvMasking } from '../types.ts';
import { envSecretsIn } from './env-file.ts';
import { createMasker } from './masker.ts';

/** Masks each secret value of the `.env` files that it has been shown, with a marker that names its variable. */
export function createEnvMasker(openText: string): EnvMasking {
  const known = new Set<string>();
  const names = new Set<string>();
  const { add, mask, maskDeep } = createMasker([]);
  return {
    names,
    learn(file, { isReadable }) {
      for (const { name, value, onlyAfter } of envSecretsIn(file, openText)) {
        const key = JSON.stringify([value, onlyAfter, isReadable]);
        names.add(name);
        if (!known.has(key)) add({ value, onlyAfter, marker: markerFor(name), inParts: isReadable, held: true });
        known.add(key);
      }
    },
    mask,
    maskDeep,
  };
}
