import { isJsonObject, type Json, type JsonObject } from '../contract/json.ts';
import type { Route } from '../contract/route.ts';
import { holdsCredential } from '../vault/credential-names.ts';
import { type Hiding, hideNamed, hideWithin } from '../vault/credential-text.ts';

export const DOTS = '••••••';
export const hiding: Hiding = { isCredential: holdsCredential, hide: () => DOTS };

/** An owner's request without its credentials, and with all else that the signer must judge. */
export function concealCredentials(
  { seen: _earlierValues, ...request }: JsonObject,
  secrets: Route['secrets'] = {},
): JsonObject {
  return mapEntries(request, (name, value) => {
    if (Object.hasOwn(secrets, name)) return secrets[name]?.(value) ?? null;
    return typeof value === 'string' ? hideNamed(value, hiding) : value;
  });
}

/** The signer must see who is at an address. The rest of it can be what lets its holder in. */
export function onlyOrigin(value: Json): Json {
  return typeof value === 'string' && URL.canParse(value) ? `${new URL(value).origin}/${DOTS}` : concealed(value);
}

/** For text that may have a credential in it, as an address may have a password. */
export function concealedWithin(value: Json): Json {
  return typeof value === 'string' ? hideWithin(value, hiding) : concealed(value);
}

/** For an entry that is a credential as a whole. An object keeps its names. */
export function concealed(value: Json): Json {
  if (isJsonObject(value)) return mapEntries(value, (_name, inner) => (inner === null ? null : DOTS));
  return value === null ? null : DOTS;
}

export function mapEntries(object: JsonObject, change: (name: string, value: Json) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(name, value)]));
}
