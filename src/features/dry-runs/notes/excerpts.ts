import { isSecretFile } from '../changes/risk.ts';
import { looksSecret } from '../changes/text-facts.ts';
import type { Change, Hunk } from '../contract/changes.ts';
import type { OpenDryRun } from '../dry-run.ts';

const HIDDEN = '«hidden»';
/** Such as a line from the middle of a private key. */
const longToken = /[\w+/-]{48}/;

export interface Excerpt {
  change: Change;
  path: string;
  diff: string;
}

/** Whether a change's text may leave this computer at all. */
export function mayBeQuoted({ path, from = path, reason, lines, folded }: Change): boolean {
  return lines !== undefined && !folded && reason !== 'secret_content' && ![path, from].some(isSecretFile);
}

/** The start of a change's diff. It is masked before it is cut, since half a secret would not be recognised. */
export async function excerptOf(run: OpenDryRun, change: Change, characters: number): Promise<Excerpt> {
  const { hunks } = await run.detail(change.id);
  const { mask } = await run.masking();
  let diff = '';
  for (const hunk of hunks) {
    if (diff.length < characters) diff += `@@ line ${hunk.newStart} @@\n${masked(hunk, mask)}\n`;
  }
  return { change, path: mask(change.path), diff: diff.length > characters ? `${diff.slice(0, characters)}…\n` : diff };
}

function masked({ lines }: Hunk, mask: (text: string) => string): string {
  // The signs would break up a secret of several lines, so each side is also looked at without them.
  const joinsLines = ['-', '+'].some((otherSide) => {
    const side = lines.filter((line) => !line.startsWith(otherSide)).map((line) => line.slice(1));
    return mask(side.join('\n')).split('\n').length < side.length;
  });
  if (joinsLines) return HIDDEN;
  return mask(lines.join('\n'))
    .split('\n')
    .map((line) => (looksSecret(line) || longToken.test(line) ? line.charAt(0) + HIDDEN : line))
    .join('\n');
}
