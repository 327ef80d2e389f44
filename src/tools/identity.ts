import { namesCredential } from '../core/credential-names.ts';
import type { JsonObject } from '../protocol/json.ts';
import { secretReference } from '../protocol/secrets.ts';
import type { Launch } from './launch.ts';

/** A short keyed hash: it shows that a hidden value changed, and nothing else. */
export type Digest = (text: string) => string;

const longWord = /[\w-]{24,}/g;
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
  const values = (record: Record<string, string>): JsonObject =>
    Object.fromEntries(
      Object.entries(record).map(([name, value]) => [
        name,
        [namesCredential(name) ? credential(value) : hide(value), ...(value.match(secretReference) ?? [])].join(' '),
      ]),
    );
  if ('url' in launch) return { url: hideWithin(launch.url, hide), headers: values(launch.headers) };
  return {
    command: launch.command,
    args: hideArguments(launch.args, hide),
    ...(launch.cwd && { cwd: launch.cwd }),
    env: values(launch.env),
  };
}

/** An identity's command line or address, on one line. */
export function targetOf({ url, command, args }: JsonObject): string {
  const quoted = (word: string): string => (/^\S+$|\[hidden /.test(word) ? word : JSON.stringify(word));
  const line = typeof url === 'string' ? url : ([command, args].flat() as string[]).map(quoted).join(' ');
  return line.replace(/\[hidden [\w-]+\]/g, '•••');
}

/** The credentials in a launch, known by their names or places. */
export function credentialsOf(launch: Launch): string[] {
  const found: string[] = [];
  const collect = (text: string): string => {
    found.push(text);
    return '';
  };
  for (const [name, value] of Object.entries('url' in launch ? launch.headers : launch.env)) {
    if (namesCredential(name)) found.push(value.replace(/^(Bearer|Basic) +/i, ''));
    else hideNamed(value, collect);
  }
  hideArguments('url' in launch ? [launch.url] : launch.args, collect, hideNamed);
  const { clientSecret, unattended } = ('url' in launch && launch.oauth) || {};
  return [...found, clientSecret ?? '', unattended?.privateKey ?? '', unattended?.identityProvider?.idToken ?? ''];
}

/** Words in a launch that may be keys, by their look alone. */
export function keyLikeWords(launch: Launch): string[] {
  const texts =
    'url' in launch ? [launch.url, ...Object.values(launch.headers)] : [...launch.args, ...Object.values(launch.env)];
  return texts.flatMap((text) => text.match(longWord) ?? []).filter(looksRandom);
}

/** Keeps the variables that it is made of: pointing it at another secret is a change. */
function credential(value: string): string {
  return ['[credential]', ...(value.match(reference) ?? []).map((start) => `${start}}`)].join(' ');
}

function hideArguments(args: string[], hide: Digest, within = hideWithin): string[] {
  return args.map((argument, index) => {
    const flag = args[index - 1] ?? '';
    const followsFlag = /^--?[\w-]+$/.test(flag) && namesCredential(flag) && !/^(-|\$\{)/.test(argument);
    return followsFlag ? hide(argument) : within(argument, hide);
  });
}

function hideWithin(text: string, hide: Digest): string {
  return hideNamed(text, hide).replace(longWord, (word) => (looksRandom(word) ? hide(word) : word));
}

function looksRandom(word: string): boolean {
  return /[a-z]/i.test(word) && (word.match(/\d+/g)?.length ?? 0) >= 3;
}

/** Hides a URL's password, and values named as credentials. */
function hideNamed(text: string, hide: Digest): string {
  return text
    .replace(/(:\/\/[^\s/:@]*:)([^\s/@]+)@/g, (_all, start, password) => `${start}${hide(password)}@`)
    .replace(
      /(?<![\w-])([\w-]+)("?(?:=|:(?!\/\/) ?)"?(?:Bearer |Basic )?)(?=[^\s&"$[])([^\s&"?;]+)/g,
      (all, name, between, value) => (namesCredential(name) ? name + between + hide(value) : all),
    );
}
