import { isJsonObject, type Json, type JsonObject } from '../contract/json.ts';
import type { Route } from '../contract/route.ts';
import { holdsCredential, mentionsCredential } from '../vault/credential-names.ts';
import { type Hiding, hideArguments, hideNamed, hideWithin } from '../vault/credential-text.ts';

const DOTS = '••••••';
/** The entries of a request in which the owner's routes take credentials. */
const SECRET_ENTRIES = ['key', 'value', 'values', 'secret', 'headers', 'oauth'];
/** It names a stored secret and holds none. The signer must see which one a server will get. */
const reference = /(\{\{\s*secret:\s*\w+\s*\}\})/;
const hiding: Hiding = { isCredential: holdsCredential, hide: () => DOTS };

/** An owner's request without its credentials, and with all else that the signer must judge. */
export function concealCredentials(
  { seen: _earlierValues, ...request }: JsonObject,
  secrets: Route['secrets'] = {},
): JsonObject {
  return mapEntries(request, (name, value) => {
    if (Object.hasOwn(secrets, name)) return secrets[name]?.(value) ?? null;
    if (name === 'headers' && isJsonObject(value)) return mapEntries(value, (_name, each) => concealedButNames(each));
    if (SECRET_ENTRIES.includes(name)) return concealed(value);
    if (name === 'env' && isJsonObject(value)) return mapEntries(value, concealVariable);
    if ((name === 'inputs' || name === 'ruleChanges') && isJsonObject(value))
      return mapEntries(value, concealFixedValue);
    if (name === 'args' && Array.isArray(value)) return hideArguments(value.map(String), hiding);
    if (name === 'commandLine' && typeof value === 'string') return concealCommandLine(value);
    if (name === 'url' && typeof value === 'string') return hideWithin(value, hiding);
    return typeof value === 'string' ? hideNamed(value, hiding) : value;
  });
}

/** The signer must see who is at an address. The rest of it can be what lets its holder in. */
export function onlyOrigin(value: Json): Json {
  return typeof value === 'string' && URL.canParse(value) ? `${new URL(value).origin}/${DOTS}` : concealed(value);
}

function concealVariable(name: string, value: Json): Json {
  if (mentionsCredential(name)) return concealedButNames(value);
  return typeof value === 'string' ? concealWithin(value) : value;
}

function besideReferences(text: string, hide: (part: string) => string): string {
  return text
    .split(reference)
    .map((part, index) => (index % 2 === 0 && part ? hide(part) : part))
    .join('');
}

function concealWithin(text: string): string {
  return besideReferences(text, (part) => hideWithin(part, hiding));
}

function concealedButNames(value: Json): Json {
  return typeof value === 'string' ? besideReferences(value, () => DOTS) : concealed(value);
}

function concealCommandLine(line: string): string {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const concealWord = (word: string): string => {
    const [, name, value = ''] = /^([\w-]+)=(.*)/s.exec(word) ?? [];
    return name && mentionsCredential(name) ? `${name}=${concealedButNames(value)}` : concealWithin(word);
  };
  return hideArguments(words, hiding, concealWord).join(' ');
}

function concealFixedValue(pointer: string, rule: Json): Json {
  if (!isJsonObject(rule) || !isJsonObject(rule.access) || rule.access.value === undefined) return rule;
  const within = (name: string, value: Json): Json => {
    if (holdsCredential(name)) return concealed(value);
    if (Array.isArray(value)) return value.map((item) => within(name, item));
    if (isJsonObject(value)) return mapEntries(value, within);
    return typeof value === 'string' ? hideNamed(value, hiding) : value;
  };
  return { ...rule, access: { ...rule.access, value: within(pointer, rule.access.value) } };
}

/** For an entry that is a credential as a whole. An object keeps its names. */
export function concealed(value: Json): Json {
  if (isJsonObject(value)) return mapEntries(value, (_name, inner) => (inner === null ? null : DOTS));
  return value === null ? null : DOTS;
}

function mapEntries(object: JsonObject, change: (name: string, value: Json) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(name, value)]));
}
