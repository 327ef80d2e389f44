/** What is taken for a credential in a command line or an address, and what stands in for it. */
export interface Hiding {
  isCredential(name: string): boolean;
  hide(value: string): string;
}

const longWord = /[\w-]{24,}/g;

/** Hides what follows a flag that is named as a credential, and treats each other argument with `within`. */
export function hideArguments(args: string[], hiding: Hiding, within = hideWithin): string[] {
  return args.map((argument, index) => {
    const flag = args[index - 1] ?? '';
    const followsFlag = /^--?[\w-]+$/.test(flag) && hiding.isCredential(flag) && !/^(-|\$\{)/.test(argument);
    return followsFlag ? hiding.hide(argument) : within(argument, hiding);
  });
}

/** `hideNamed`, and also the words that look like keys. */
export function hideWithin(text: string, hiding: Hiding): string {
  return hideNamed(text, hiding).replace(longWord, (word) => (hasScatteredDigits(word) ? hiding.hide(word) : word));
}

/** Hides a URL's password, and values named as credentials. */
export function hideNamed(text: string, { isCredential, hide }: Hiding): string {
  return text
    .replace(/(:\/\/[^\s/:@]*:)([^\s/@]+)@/g, (_all, start, password) => `${start}${hide(password)}@`)
    .replace(
      /(?<![\w-])([\w-]+)("?(?:=|:(?!\/\/) ?)"?(?:Bearer |Basic )?)(?=[^\s&"$[])([^\s&"?;]+)/g,
      (all, name, between, value) => (isCredential(name) ? name + between + hide(value) : all),
    );
}

/** Words that may be keys, by their look alone. */
export function keyLikeWordsIn(text: string): string[] {
  return (text.match(longWord) ?? []).filter(hasScatteredDigits);
}

/**
 * Narrower than the masker's `looksRandom`, which also takes a long name in camel case. What this hides stands as a
 * digest in a server's stored identity, so changing the test would make unchanged servers look changed.
 */
function hasScatteredDigits(word: string): boolean {
  return /[a-z]/i.test(word) && (word.match(/\d+/g)?.length ?? 0) >= 3;
}
