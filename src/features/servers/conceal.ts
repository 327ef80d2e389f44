import { isJsonObject, type Json } from '../../platform/contract/json.ts';
import { concealed, DOTS, mapEntries } from '../../platform/passkeys/conceal.ts';
import { holdsCredential, mentionsCredential } from '../../platform/vault/credential-names.ts';
import { type Hiding, hideArguments, hideNamed, hideWithin } from '../../platform/vault/credential-text.ts';

/** It names a stored secret and holds none. The signer must see which one a server will get. */
const reference = /(\{\{\s*secret:\s*\w+\s*\}\})/;
const hiding: Hiding = { isCredential: holdsCredential, hide: () => DOTS };

/** How the signing page shows each part of a typed launch: without credentials, and with all that says what will run. */
export const launchSecrets: Record<string, (value: Json) => Json> = {
  command: (value) => hideNamed(String(value), hiding),
  args: (value) => hideArguments([value].flat().map(String), hiding),
  commandLine: (value) => concealCommandLine(String(value)),
  env: (value) => (isJsonObject(value) ? mapEntries(value, concealVariable) : concealed(value)),
  url: (value) => hideWithin(String(value), hiding),
  headers: (value) =>
    isJsonObject(value) ? mapEntries(value, (_name, each) => concealedButNames(each)) : concealed(value),
  oauth: concealed,
};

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
