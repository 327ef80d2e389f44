import { type PDFContext, PDFDict, PDFName, PDFNumber, type PDFObject, type PDFRef } from '@cantoo/pdf-lib';
import type { Copier } from './copier.ts';
import { destinationOf, type Relocate } from './destinations.ts';
import { at } from './objects.ts';

export interface Bookmark {
  entries: Record<string, PDFObject | undefined>;
  children: Bookmark[];
}

/** The bookmarks that lead to copied pages. One whose page was left out hands its children up. */
export function copyBookmarks(catalog: PDFDict, copier: Copier, relocate: Relocate): Bookmark[] {
  const seen = new Set<PDFDict>();
  function childrenOf(parent: PDFObject | undefined): Bookmark[] {
    const bookmarks: Bookmark[][] = [];
    for (let item = at(parent, 'First'); item instanceof PDFDict && !seen.has(item); item = at(item, 'Next')) {
      seen.add(item);
      const children = childrenOf(item);
      const destination = destinationOf(item);
      const place = relocate(destination);
      const title = at(item, 'Title');
      const isHeading = !destination && children.length > 0;
      bookmarks.push(
        title && (place || isHeading) ? [{ entries: { Title: copier.copy(title), Dest: place }, children }] : children,
      );
    }
    return bookmarks.flat();
  }
  return childrenOf(at(catalog, 'Outlines'));
}

/** Writes the outline with its top level showing. */
export function writeOutline(context: PDFContext, bookmarks: Bookmark[]): PDFRef {
  function write(ref: PDFRef, { entries, children }: Bookmark, sign: 1 | -1): void {
    const refs = children.map(() => context.nextRef());
    children.forEach((child, index) => {
      const neighbours = { Parent: ref, Prev: refs[index - 1], Next: refs[index + 1] };
      write(refs[index] as PDFRef, { ...child, entries: { ...child.entries, ...neighbours } }, -1);
    });
    const family = refs.length > 0 && { First: refs[0], Last: refs.at(-1), Count: PDFNumber.of(sign * refs.length) };
    context.assign(ref, context.obj({ ...entries, ...family }));
  }
  const root = context.nextRef();
  write(root, { entries: { Type: PDFName.of('Outlines') }, children: bookmarks }, 1);
  return root;
}
