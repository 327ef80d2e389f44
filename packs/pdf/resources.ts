import { PDFDict, PDFName, type PDFObject, PDFRawStream } from '@cantoo/pdf-lib';
import { decode } from './filters.ts';
import { at, dictOf, hasName } from './objects.ts';
import { damaged } from './read.ts';

/** Colour spaces stay whole: they hold no content, and the default ones apply without being named. */
const namedKinds = ['XObject', 'Font', 'Pattern', 'Shading', 'ExtGState', 'Properties'].map(PDFName.of);
const nameToken = /\/[^\0\t\n\f\r ()<>[\]{}/%]*/g;

/** Only the resources that `contents` names. Many producers give every page one list of all pages' images. */
export function usedResources(resources: PDFDict, contents: Buffer[]): PDFDict {
  const { context } = resources;
  const used = resources.clone();
  const lists = namedKinds.flatMap((kind) => {
    const all = resources.lookup(kind);
    if (!(all instanceof PDFDict)) return [];
    const kept = PDFDict.withContext(context);
    used.set(kind, kept);
    return [{ kind, all, kept }];
  });
  const names = new Set(contents.flatMap(namesIn));
  for (const name of names) {
    for (const { kind, all, kept } of lists) {
      const entry = all.get(name);
      if (!entry) continue;
      kept.set(name, entry);
      const resource = context.lookup(entry);
      if (!resource && kind === PDFName.XObject) throw damaged('an image is missing');
      // A drawing with no resources of its own borrows these.
      if (at(resource, 'Resources')) continue;
      for (const borrowed of drawingsOf(resource).flatMap(namesIn)) names.add(borrowed);
    }
  }
  return used;
}

/** A form, pattern or Type 3 font with its unused resources left out. Anything else is returned as it is. */
export function withUsedResources(object: PDFObject): PDFObject {
  const resources = at(object, 'Resources');
  const dict = dictOf(object)?.clone();
  if (!dict) return object;
  // An editor's private data can hold the whole original document.
  dict.delete(PDFName.of('PieceInfo'));
  if (resources instanceof PDFDict) dict.set(PDFName.Resources, usedResources(resources, drawingsOf(object, true)));
  return object instanceof PDFRawStream ? PDFRawStream.of(dict, object.contents) : dict;
}

function drawingsOf(resource: PDFObject | undefined, isDrawing = hasName(resource, 'Subtype', 'Form')): Buffer[] {
  if (resource instanceof PDFRawStream) return isDrawing ? [decode(resource)] : [];
  const glyphs = dictOf(at(resource, 'CharProcs'));
  const streams = glyphs?.keys().map((glyph) => glyphs.lookup(glyph)) ?? [at(resource, 'SMask', 'G')];
  return streams.filter((stream) => stream instanceof PDFRawStream).map(decode);
}

function namesIn(content: Buffer): PDFName[] {
  const tokens = new Set(content.toString('latin1').match(nameToken));
  // PDFName.of decodes only upper-case escapes.
  return [...tokens].map((token) => PDFName.of(token.slice(1).replace(/#[\da-f]{2}/gi, (code) => code.toUpperCase())));
}
