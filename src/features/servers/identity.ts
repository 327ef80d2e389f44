import { isJsonObject, type Json, type JsonObject } from '../../platform/contract/json.ts';
import type { Sign } from '../../platform/system/keys.ts';
import { secretReference, UNNAMED_MARKER } from '../../platform/vault/contract/secrets.ts';
import { holdsCredential } from '../../platform/vault/credential-names.ts';
import {
  type Hiding,
  hideArguments,
  hideNamed,
  hideWithin,
  keyLikeWordsIn,
} from '../../platform/vault/credential-text.ts';
import type { Launch } from './launch.ts';

/** A short keyed hash: it shows that a hidden value changed, and nothing else. */
export type Digest = (text: string) => string;

/** Keyed by the data folder, so that nobody who sees a digest can test guesses against it. */
export function launchDigest(sign: Sign): Digest {
  return (text) => sign('launch', text).slice(0, 12);
}

const reference = /\$\{[^}\s]+/g;

/**
 * Which values a stored launch identity leaves out. It is frozen: a change would hold every link of the servers that it
 * touches, and a wider rule would let more change without approval. To hide or mask, use `holdsCredential`.
 */
export function isCredentialInFormat1(name: string): boolean {
  return (
    /token|secret|passw(or)?d|passphrase|credential|authorization|cookie|bearer|(api|access|private)key|(^|[^a-z])(key|pass|pat|auth)$/i.test(
      name,
    ) && !/(url|uri|endpoint|host|server|file|path|dir|command|cmd|helper|process|provider|options)s?$/i.test(name)
  );
}

/** Stands a digest in for a value. `reveals` picks the ones to spell out, for an owner who must judge them. */
export function hider(digest: Digest, reveals = (_hidden: string, _value: string): boolean => false): Digest {
  return (text) => {
    const hidden = `[hidden ${digest(text)}]`;
    return reveals(hidden, text) ? text : hidden;
  };
}

/**
 * All that decides which program runs, as it is stored and pinned. Replacing a credential in
 * the environment or a header leaves it as it was; any other change alters it.
 */
export function identityOf(launch: Launch, hide: Digest): JsonObject {
  const hiding: Hiding = { isCredential: isCredentialInFormat1, hide };
  const values = (record: Record<string, string>): JsonObject =>
    Object.fromEntries(
      Object.entries(record).map(([name, value]) => [
        name,
        [isCredentialInFormat1(name) ? credential(value) : hide(value), ...(value.match(secretReference) ?? [])].join(
          ' ',
        ),
      ]),
    );
  if ('url' in launch) return { url: hideWithin(launch.url, hiding), headers: values(launch.headers) };
  return {
    command: launch.command,
    args: hideArguments(launch.args, hiding),
    ...(launch.cwd && { cwd: launch.cwd }),
    env: values(launch.env),
  };
}

/**
 * An identity for the owner's eyes. The stored one spells out the credentials whose names its format does not know,
 * such as `--pwd`.
 */
export function shownIdentity(identity: JsonObject, hide: Digest): JsonObject {
  // Without its space, what is hidden already counts as part of the word around it.
  const joined = (text: Json): string => String(text).replaceAll('[hidden ', '[hidden\0');
  const parted = (text: string): string => text.replaceAll('[hidden\0', '[hidden ');
  const hideOnce = (value: string): string => (/\[hidden[\0 ]|^\[credential\]/.test(value) ? value : hide(value));
  const hiding: Hiding = { isCredential: holdsCredential, hide: (value) => joined(hideOnce(value)) };
  const inText = (text: Json): string => parted(hideNamed(joined(text), hiding));

  function shown(name: string, part: Json): Json {
    if (Array.isArray(part)) return hideArguments(part.map(joined), hiding, hideNamed).map(parted);
    if (!isJsonObject(part)) return name === 'url' || name === 'command' ? inText(part) : part;
    return Object.fromEntries(
      Object.entries(part).map(([key, value]) => [key, holdsCredential(key) ? hideOnce(String(value)) : inText(value)]),
    );
  }
  return Object.fromEntries(Object.entries(identity).map(([name, part]) => [name, shown(name, part)]));
}

/** Whether a value could be a path, an address or a command, whatever it is named. Nobody can approve that unseen. */
export function maySteer(value: string): boolean {
  return /[\s`|;<>()\\]|\$\{|^[.~]*\/|:\/\/|\.[a-z]{2,4}$/.test(value);
}

/** An identity's command line or address, on one line. */
export function targetOf(identity: JsonObject): string {
  const quoted = (word: string): string => (/^\S+$|\[hidden /.test(word) ? word : JSON.stringify(word));
  const { url, command, args } = shownIdentity(identity, () => '[hidden here]');
  const line = typeof url === 'string' ? url : ([command, args].flat() as string[]).map(quoted).join(' ');
  return line.replace(/\[hidden [\w-]+\]/g, UNNAMED_MARKER);
}

/** The credentials in a launch, known by their names or places. */
export function credentialsOf(launch: Launch): string[] {
  const found: string[] = [];
  const collect = (text: string): string => {
    found.push(text);
    return '';
  };
  const hiding: Hiding = { isCredential: holdsCredential, hide: collect };
  for (const [name, value] of Object.entries('url' in launch ? launch.headers : launch.env)) {
    if (holdsCredential(name)) found.push(value.replace(/^(Bearer|Basic) +/i, ''));
    else hideNamed(value, hiding);
  }
  hideArguments('url' in launch ? [launch.url] : launch.args, hiding, hideNamed);
  const { clientSecret, unattended } = ('url' in launch && launch.oauth) || {};
  return [...found, clientSecret ?? '', unattended?.privateKey ?? '', unattended?.identityProvider?.idToken ?? ''];
}

/** Words in a launch that may be keys, by their look alone. */
export function keyLikeWords(launch: Launch): string[] {
  const texts =
    'url' in launch ? [launch.url, ...Object.values(launch.headers)] : [...launch.args, ...Object.values(launch.env)];
  return texts.flatMap(keyLikeWordsIn);
}

/** Keeps the variables that it is made of: pointing it at another secret is a change. */
function credential(value: string): string {
  return ['[credential]', ...(value.match(reference) ?? []).map((start) => `${start}}`)].join(' ');
}
