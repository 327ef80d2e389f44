import { isJsonObject, type Json } from '../../platform/contract/json.ts';
import { concealed, hiding, mapEntries } from '../../platform/passkeys/conceal.ts';
import { holdsCredential } from '../../platform/vault/credential-names.ts';
import { hideNamed } from '../../platform/vault/credential-text.ts';

/** A link's rules as the signing page shows them: without the credentials among their fixed values. */
export function concealFixedValues(rules: Json): Json {
  if (!isJsonObject(rules)) return concealed(rules);
  return mapEntries(rules, (pointer, rule) => {
    if (!isJsonObject(rule) || !isJsonObject(rule.access) || rule.access.value === undefined) return rule;
    return { ...rule, access: { ...rule.access, value: concealNamed(pointer, rule.access.value) } };
  });
}

function concealNamed(name: string, value: Json): Json {
  if (holdsCredential(name)) return concealed(value);
  if (Array.isArray(value)) return value.map((item) => concealNamed(name, item));
  if (isJsonObject(value)) return mapEntries(value, concealNamed);
  return typeof value === 'string' ? hideNamed(value, hiding) : value;
}
