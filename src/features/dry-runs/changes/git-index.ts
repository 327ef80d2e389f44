import { createHash } from 'node:crypto';

/** Offsets in an entry of versions 2 and 3, with SHA-1 names, as gitformat-index(5) gives them. */
const [MODE, USER, OBJECT, FLAGS, NAME] = [24, 28, 40, 60, 62];
const [HEADER_BYTES, CHECKSUM_BYTES, EXTENDED] = [12, 20, 0x4000];

export function isGitIndex(path: string): boolean {
  return /(^|\/)\.git\/(modules\/.+\/)?index$/.test(path);
}

/**
 * What an index stages, without the file times that `git status` rewrites. Otherwise merely looking
 * would count as a change, on either side. Nothing for a form that is not understood.
 */
export function meaningOfIndex(index: Buffer): string | undefined {
  const body = index.subarray(0, -CHECKSUM_BYTES);
  const isWhole = createHash('sha1').update(body).digest().equals(index.subarray(-CHECKSUM_BYTES));
  if (!isWhole || body.length < HEADER_BYTES || ![2, 3].includes(body.readUInt32BE(4))) return undefined;
  const meaning = createHash('sha256');
  let at = HEADER_BYTES;
  for (let left = body.readUInt32BE(8); left > 0; left--) {
    if (at + NAME > body.length) return undefined;
    const end = body.indexOf(0, at + NAME + (body.readUInt16BE(at + FLAGS) & EXTENDED ? 2 : 0));
    if (end < 0) return undefined;
    meaning.update(body.subarray(at + MODE, at + USER)).update(body.subarray(at + OBJECT, end + 1));
    at += (end - at + 8) & ~7;
  }
  // An extension named in lower case, such as a split index's, changes what the entries mean.
  for (; at + 8 <= body.length; at += 8 + body.readUInt32BE(at + 4)) {
    if (!/[A-Z]/.test(body.toString('latin1', at, at + 1))) return undefined;
  }
  return meaning.digest('base64url');
}
