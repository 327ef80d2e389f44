import { createHash } from 'node:crypto';
import { PDFArray, type PDFContext, PDFName, PDFNumber, type PDFObject, PDFRawStream, PDFRef } from '@cantoo/pdf-lib';
import { hasName, mapChildren } from './objects.ts';

/** A font is the deepest case: its file, descriptor, descendant and itself each become equal in turn. */
const maxRounds = 5;

/** Keeps one copy of each repeated stream, font and colour space. */
export function deduplicate(context: PDFContext): void {
  const digests = new Map<Uint8Array, string>();
  function keyOf(object: PDFObject): string {
    if (!(object instanceof PDFRawStream)) return object.toString();
    const digest = digests.get(object.contents) ?? createHash('sha256').update(object.contents).digest('base64');
    digests.set(object.contents, digest);
    object.updateDict();
    return digest + object.dict.toString();
  }

  for (let round = 0; round < maxRounds; round++) {
    const firsts = new Map<string, PDFRef>();
    const repeats = new Map<PDFRef, PDFRef>();
    for (const [ref, object] of context.enumerateIndirectObjects()) {
      if (!isShareable(object)) continue;
      const key = keyOf(object);
      const first = firsts.get(key);
      if (first) repeats.set(ref, first);
      else firsts.set(key, ref);
    }
    if (repeats.size === 0) return;
    const redirect = (object: PDFObject): PDFObject =>
      object instanceof PDFRef ? (repeats.get(object) ?? object) : mapChildren(object, context, redirect);
    for (const [ref, object] of context.enumerateIndirectObjects()) {
      if (repeats.has(ref)) context.delete(ref);
      else context.assign(ref, redirect(object));
    }
  }
}

/** Two equal pages, fields or layers are still two things, so only plain data qualifies. */
function isShareable(object: PDFObject): boolean {
  if (object instanceof PDFArray) return object.get(0) instanceof PDFName || object.get(0) instanceof PDFNumber;
  return object instanceof PDFRawStream || hasName(object, 'Type', 'Font', 'FontDescriptor', 'Encoding', 'ExtGState');
}
