import type { HermesCredential } from '../../../platform/hermes/types.ts';
import { markerFor } from '../../../platform/vault/contract/secrets.ts';
import { createMasker } from '../../../platform/vault/masking/masker.ts';
import { looksRandom } from '../../../platform/vault/masking/specific.ts';
import type { Masking } from '../../../platform/vault/types.ts';

/** Masks Hermes's own credentials. A name alone is weak evidence: `tokenizer` and `record_key` hold ordinary words. */
export function ownMasking(credentials: () => HermesCredential[]): () => Masking {
  let last: { from: HermesCredential[]; masking: Masking } | undefined;
  return () => {
    const from = credentials();
    if (last?.from === from) return last.masking;
    const likely = from.filter(({ name, value }) => looksRandom(value) || /pass(w|phrase)/i.test(name));
    last = { from, masking: createMasker(likely.map(({ name, value }) => ({ value, marker: markerFor(name) }))) };
    return last.masking;
  };
}
