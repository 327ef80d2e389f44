import type { Masking, Vault } from '../../../platform/vault/types.ts';
import type { TabSecrets } from './tab-tool.ts';

/**
 * A short password is not masked in ordinary text, yet a form may put it in the next address. So once it is
 * filled, it is masked as a parameter's value. As a bare word, "admin" would give itself away all over the page.
 */
export function pageSecrets(secrets: TabSecrets & Pick<Vault, 'maskingOf'>): TabSecrets {
  const parameters = new Set<string>();
  let filled: Masking | undefined;
  return {
    mask: (text) => filled?.mask(secrets.mask(text)) ?? secrets.mask(text),
    maskDeep: (value) => (filled ? filled.maskDeep(secrets.maskDeep(value)) : secrets.maskDeep(value)),
    async lendToSite(name, url, call) {
      const value = await secrets.lendToSite(name, url, call);
      if (secrets.mask(value) === value) {
        parameters.add(String(new URLSearchParams({ '': value })));
        filled = secrets.maskingOf([...parameters], 'owner');
      }
      return value;
    },
  };
}
