import { PDFArray, PDFDict, PDFHexString, PDFName, type PDFObject, PDFRef, PDFString } from '@cantoo/pdf-lib';
import type { Copier } from './copier.ts';
import { at, dictOf, hasName, resolvedItemsAt } from './objects.ts';
import type { Source } from './read.ts';

/** Where a link or bookmark leads within its own document, if it does. */
export function destinationOf(item: PDFDict): PDFObject | undefined {
  return at(item, 'Dest') ?? (hasName(at(item, 'A'), 'S', 'GoTo') ? at(item, 'A', 'D') : undefined);
}

/** Gives the same place in the new document, or nothing when its page was left out. */
export type Relocate = (destination: PDFObject | undefined) => PDFArray | undefined;

/** Named destinations become explicit ones, since two merged files may use one name. */
export function relocatorOf({ catalog, context }: Source, copier: Copier): Relocate {
  const named = namedDestinations(catalog);
  return (destination) => {
    const found = destination instanceof PDFArray ? destination : named.get(textOf(destination));
    const place = at(found, 'D') ?? found;
    if (!(place instanceof PDFArray)) return undefined;
    const page = context.lookup(place.get(0));
    return page instanceof PDFDict && copier.replacementOf(page) instanceof PDFRef
      ? (copier.copy(place) as PDFArray)
      : undefined;
  };
}

function namedDestinations(catalog: PDFDict): Map<string | undefined, PDFObject | undefined> {
  const legacy = dictOf(at(catalog, 'Dests'));
  const named = new Map(legacy?.keys().map((name) => [textOf(name), legacy.lookup(name)]));
  const nodes = new Set([at(catalog, 'Names', 'Dests')]);
  for (const node of nodes) {
    if (!(node instanceof PDFDict)) continue;
    for (const kid of resolvedItemsAt(node, 'Kids')) nodes.add(kid);
    const pairs = resolvedItemsAt(node, 'Names');
    for (let index = 0; index < pairs.length; index += 2) named.set(textOf(pairs[index]), pairs[index + 1]);
  }
  return named;
}

function textOf(name: PDFObject | undefined): string | undefined {
  const isText = name instanceof PDFName || name instanceof PDFString || name instanceof PDFHexString;
  return isText ? Buffer.from(name.asBytes()).toString('latin1') : undefined;
}
