/**
 * The token in an address's fragment. Chat and mail programs escape it, wrap it, and add
 * punctuation or tracking parameters to it.
 */
export function tokenIn(fragment: string): string | undefined {
  const unescaped = new URLSearchParams(`token=${fragment.replace(/%25/g, '%')}`).get('token') ?? '';
  return /[\da-f]{24}\.[\w-]{43}/.exec(unescaped.replace(/[\p{Cf}\s\\]/gu, ''))?.[0];
}
