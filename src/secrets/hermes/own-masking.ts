import type { HermesCredential } from '../../core/hermes.ts';
import type { Masking } from '../../core/secrets.ts';
import { markerFor } from '../../protocol/secrets.ts';
import { createMasker } from '../masking/masker.ts';
import { looksRandom } from '../masking/specific.ts';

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
