import mime from 'mime/lite';
import { Refusal } from '../../../platform/contract/errors.ts';
import { giveWay } from '../../../platform/system/slices.ts';
import type { Change, ChangeDetail, Hunk, Preview } from '../contract/changes.ts';
import { dryRunLimits } from '../contract/dry-runs.ts';
import { compare } from './comparing.ts';
import type { Difference } from './differences.ts';
import type { Entry } from './entry.ts';
import type { Layer } from './layer.ts';
import { isText } from './text.ts';

/** A change, with the paths that it is made of. A rename has the old one and then the new. */
export interface Item {
  change: Change;
  parts: Difference[];
  /** Whether the parts are a database's files. */
  isDatabase: boolean;
}

const nothing = Buffer.alloc(0);

/** The refusal for a file whose bytes are no longer the ones that were listed. */
export function movedOn(path: string): Refusal {
  return new Refusal('conflict', `${path} has changed since it was listed. Look at the changes again.`);
}

export function kindOfChange({ before, after }: Difference): 'added' | 'deleted' | 'replaced' | 'mode' | 'modified' {
  if (!before) return 'added';
  if (!after) return 'deleted';
  if (before.kind !== after.kind) return 'replaced';
  return before.hash === after.hash && before.target === after.target ? 'mode' : 'modified';
}

function isComparable(entry: Entry | undefined): boolean {
  return entry?.kind === 'file' && (entry.bytes as number) <= dryRunLimits.comparedBytes;
}

/** Nothing for what is too large. Throws if the dry run no longer has the bytes that were listed. */
export function bytesOfSide(layer: Layer, part: Difference, side: 'before' | 'after'): Buffer | undefined {
  if (part[side]?.kind !== 'file') return nothing;
  if (!isComparable(part[side])) return undefined;
  if (side === 'before') return layer.bases.bytes(part.path);
  const bytes = layer.changed.bytesOf(part.path, part.after);
  if (!bytes) throw movedOn(part.path);
  return bytes;
}

/** Nothing unless a file is involved, and it is text. */
export function textsOf(layer: Layer, part: Difference): [before: Buffer, after: Buffer] | undefined {
  if (part.before?.kind !== 'file' && part.after?.kind !== 'file') return undefined;
  const [before, after] = [bytesOfSide(layer, part, 'before'), bytesOfSide(layer, part, 'after')];
  return isText(before) && isText(after) ? [before, after] : undefined;
}

export async function hunksOf(layer: Layer, part: Difference): Promise<Hunk[]> {
  const texts = textsOf(layer, part);
  return texts ? compare.hunks(...texts) : [];
}

export function imageTypeOf({ path, before, after }: Difference): string | undefined {
  const type = mime.getType(path);
  return type?.startsWith('image/') && (isComparable(before) || isComparable(after)) ? type : undefined;
}

export async function detailOf(layer: Layer, { change, parts, isDatabase }: Item): Promise<ChangeDetail> {
  if (change.change === 'renamed' || isDatabase) return { ...change, hunks: [] };
  if (change.change !== 'repository') return { ...change, hunks: await hunksOf(layer, parts[0] as Difference) };
  const files = parts.filter(({ before, after }) => (after ?? before)?.kind !== 'folder');
  const members: ChangeDetail['members'] = [];
  for (const part of files) {
    if (/\/objects\/([0-9a-f]{2}\/[0-9a-f]+|pack\/pack-[0-9a-f]+\.\w+)$/.test(part.path)) continue;
    await giveWay();
    members.push({ path: part.path, change: kindOfChange(part), hunks: await hunksOf(layer, part) });
  }
  return { ...change, hunks: [], members, objects: files.length - members.length };
}

export function previewOf(layer: Layer, { parts }: Item, side: 'before' | 'after'): Preview {
  const part = parts.find((each) => isComparable(each[side]));
  const [mimeType, bytes] = part ? [imageTypeOf(part), bytesOfSide(layer, part, side)] : [];
  if (!mimeType || !bytes) throw new Refusal('not_found', 'There is no image on that side of the change.');
  return { mimeType, base64: bytes.toString('base64') };
}
