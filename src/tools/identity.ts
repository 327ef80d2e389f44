import { holdsCredential, namesCredential } from '../core/credential-names.ts';
import { type Hiding, hideArguments, hideNamed, hideWithin, keyLikeWordsIn } from '../core/credential-text.ts';
import type { JsonObject } from '../protocol/json.ts';
import { secretReference, UNNAMED_MARKER } from '../protocol/secrets.ts';
import type { Launch } from './launch.ts';

/** A short keyed hash: it shows that a hidden value changed, and nothing else. */
export type Digest = (text: string) => string;

const reference = /\$\{[^}\s]+/g;

/** Stands a digest in for a value. `reveals` picks the ones to spell out, for an owner who must judge them. */
export function hider(digest: Digest, reveals = (_hidden: string): boolean => false): Digest {
  return (text) => {
    const hidden = `[hidden ${digest(text)}]`;
    return reveals(hidden) ? text : hidden;
  };
}

/**
 * All that decides which program runs, in a form that is safe to store. Replacing a credential in
 * the environment or a header leaves it as it was; any other change alters it.
 */
export function identityOf(launch: Launch, hide: Digest): JsonObject {
  const hiding: Hiding = { isCredential: namesCredential, hide };
  const values = (record: Record<string, string>): JsonObject =>
    Object.fromEntries(
      Object.entries(record).map(([name, value]) => [
        name,
        [namesCredential(name) ? credential(value) : hide(value), ...(value.match(secretReference) ?? [])].join(' '),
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

/** An identity's command line or address, on one line. */
export function targetOf({ url, command, args }: JsonObject): string {
  const quoted = (word: string): string => (/^\S+$|\[hidden /.test(word) ? word : JSON.stringify(word));
  // An identity spells out the credentials whose names its stored format does not know.
  const hiding: Hiding = { isCredential: holdsCredential, hide: () => '[hidden here]' };
  const words = hideArguments(
    (typeof url === 'string' ? [url] : [command, args].flat()) as string[],
    hiding,
    hideNamed,
  );
  const line = (typeof url === 'string' ? words : words.map(quoted)).join(' ');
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
