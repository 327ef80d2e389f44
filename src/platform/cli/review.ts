import { revealed } from '../contract/unseen.ts';
import { type Context, inert } from './context.ts';

/** Beyond this many changed lines, the search for common ones takes too long. */
const MAX_EDIT_LENGTH = 2000;

/** A diff that shows every line of both texts, with invisible characters spelled out. */
export async function diffText(before: string, after: string): Promise<string> {
  const { diffLines } = await import('diff');
  const marked = (mark: string, lines: string): string => revealed(lines.trimEnd()).replace(/^/gm, `${mark} `);
  const changes = diffLines(before, after, { maxEditLength: MAX_EDIT_LENGTH });
  const parts = changes?.map(({ value, added, removed }) => marked(added ? '+' : removed ? '-' : ' ', value));
  return (parts ?? [marked('-', before), marked('+', after)]).join('\n');
}

/** Shows a change and asks. A script consents by naming the fingerprint, which fits only what was shown. */
export async function requireConsent(
  context: Context,
  shown: string,
  question: string,
  fingerprint: string,
): Promise<void> {
  console.error(inert(shown));
  if (await context.confirm(question)) return;
  throw new Error(
    `Nothing was changed. To agree to exactly this, run the command again with --fingerprint=${fingerprint}`,
  );
}
