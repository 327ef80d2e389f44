import { PDFContext, PDFDict, PDFName, PDFNull, type PDFObject, type PDFRef } from '@cantoo/pdf-lib';
import { type Bookmark, copyBookmarks, writeOutline } from './bookmarks.ts';
import { Copier } from './copier.ts';
import { deduplicate } from './deduplicate.ts';
import { destinationOf, type Relocate, relocatorOf } from './destinations.ts';
import { maxPages, type Outcome, PdfError, type Report } from './job.ts';
import { Layers } from './layers.ts';
import { at, hasName, resolvedItemsAt } from './objects.ts';
import { contentsOf, type Page, type Source } from './read.ts';
import { usedResources, withUsedResources } from './resources.ts';
import { writePdf } from './write.ts';

export interface Part {
  source: Source;
  /** Page indexes, in their new order. */
  chosen: number[];
}

/** What makes a page look as it does. Its other entries can lead to the rest of the document. */
const pageKeys = 'Contents MediaBox CropBox BleedBox TrimBox ArtBox Rotate UserUnit Group Trans Dur VP'
  .split(' ')
  .map(PDFName.of);
const documentWide = ['Catalog', 'Pages', 'Page', 'StructTreeRoot', 'StructElem'];

/** A new document made of the chosen pages, with their links, comments, bookmarks and layers. */
export async function assemble(parts: Part[], report: Report): Promise<Outcome> {
  const total = parts.reduce((sum, { chosen }) => sum + chosen.length, 0);
  if (total > maxPages) throw new PdfError('too_many_pages');
  const context = PDFContext.create();
  const tree = context.nextRef();
  const kids: PDFRef[] = [];
  const bookmarks: Bookmark[][] = [];
  const layers = new Layers();
  let outputIntents: PDFObject | undefined;

  for (const { source, chosen } of parts) {
    if (at(source.catalog, 'AcroForm', 'XFA')) throw new PdfError('interactive_pdf');
    const copier = isolatingCopier(source, context);
    const relocate = relocatorOf(source, copier);
    const pages = chosen.map((index) => ({ page: source.pages[index] as Page, ref: context.nextRef() }));
    // Backwards, so that links lead to the first copy of a repeated page.
    for (const { page, ref } of pages.toReversed()) copier.replace(page.dict, ref);
    for (const { page, ref } of pages) {
      const copy = copyPage(page, copier);
      const annotations = copyAnnotations(page, ref, copier, relocate);
      if (annotations.length > 0) copy.set(PDFName.Annots, context.obj(annotations));
      copy.set(PDFName.Parent, tree);
      context.assign(ref, copy);
      report(kids.push(ref) / total);
    }
    bookmarks.push(copyBookmarks(source.catalog, copier, relocate));
    layers.add(source.catalog, copier);
    const intents = at(source.catalog, 'OutputIntents');
    outputIntents ??= intents && copier.copy(intents);
  }

  const outline = bookmarks.flat();
  context.assign(tree, context.obj({ Type: 'Pages', Kids: kids, Count: total }));
  context.trailerInfo.Root = context.register(
    context.obj({
      Type: 'Catalog',
      Pages: tree,
      Outlines: outline.length > 0 ? writeOutline(context, outline) : undefined,
      OCProperties: layers.write(context),
      OutputIntents: outputIntents,
    }),
  );
  deduplicate(context);
  return {
    bytes: await writePdf(
      context,
      parts.map(({ source }) => source),
    ),
    pages: total,
  };
}

/** A copier that reaches no page, and no page's annotation, until it is given a place for it. */
function isolatingCopier(source: Source, context: PDFContext): Copier {
  const copier = new Copier(source.context, context, (object) =>
    hasName(object, 'Type', ...documentWide) ? PDFNull : withUsedResources(object),
  );
  for (const page of source.pages) {
    for (const object of [page.dict, ...annotationsOf(page)]) copier.replace(object, PDFNull);
  }
  return copier;
}

function copyPage(page: Page, copier: Copier): PDFDict {
  const { from } = copier;
  const resources = from.lookup(page.entries.get(PDFName.Resources));
  const used = usedResources(resources instanceof PDFDict ? resources : from.obj({}), contentsOf(page));
  const kept = from.obj({ Type: 'Page', Resources: used });
  for (const [key, value] of page.entries) if (pageKeys.includes(key)) kept.set(key, value);
  return copier.copy(kept) as PDFDict;
}

/** Each copy of a page gets annotations of its own. A link to a page that was left out is dropped. */
function copyAnnotations(page: Page, pageRef: PDFRef, copier: Copier, relocate: Relocate): PDFRef[] {
  const kept = annotationsOf(page).flatMap((annotation) => {
    if (hasName(annotation, 'Subtype', 'Widget')) throw new PdfError('interactive_pdf');
    const destination = destinationOf(annotation);
    const place = relocate(destination);
    if (destination && !place) return [];
    const ref = copier.to.nextRef();
    copier.replace(annotation, ref);
    return [{ annotation, place, ref }];
  });
  for (const { annotation, place, ref } of kept) {
    const trimmed = annotation.clone();
    for (const key of ['P', 'StructParent', ...(place ? ['A', 'Dest'] : [])]) trimmed.delete(PDFName.of(key));
    const copy = copier.copy(trimmed) as PDFDict;
    copy.set(PDFName.of('P'), pageRef);
    if (place) copy.set(PDFName.of('Dest'), place);
    copier.to.assign(ref, copy);
  }
  return kept.map(({ ref }) => ref);
}

function annotationsOf({ dict }: Page): PDFDict[] {
  return resolvedItemsAt(dict, 'Annots').filter((annotation) => annotation instanceof PDFDict);
}
