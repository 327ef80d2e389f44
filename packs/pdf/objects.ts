import { PDFArray, type PDFContext, PDFDict, PDFName, PDFNull, type PDFObject, PDFRawStream } from '@cantoo/pdf-lib';

export function dictOf(object: PDFObject | undefined): PDFDict | undefined {
  if (object instanceof PDFRawStream) return object.dict;
  return object instanceof PDFDict ? object : undefined;
}

/** Follows keys and references. Whatever is missing, null or no dictionary on the way gives nothing. */
export function at(object: PDFObject | undefined, ...keys: string[]): PDFObject | undefined {
  return keys.reduce((found, key) => dictOf(found)?.lookup(PDFName.of(key)), object);
}

export function hasName(object: PDFObject | undefined, key: string, ...names: string[]): boolean {
  const value = at(object, key);
  return names.some((name) => value === PDFName.of(name));
}

/** The items of an array, references unresolved. PDF lets a single value stand for an array of one. */
export function itemsOf(object: PDFObject | undefined): PDFObject[] {
  if (object instanceof PDFArray) return object.asArray();
  return object === undefined || object === PDFNull ? [] : [object];
}

export function resolvedItemsAt(dict: PDFDict, key: string): (PDFObject | undefined)[] {
  return itemsOf(at(dict, key)).map((item) => dict.context.lookup(item));
}

/** A new object of the same shape in `context`, with each direct child replaced. Stream data is shared. */
export function mapChildren(
  object: PDFObject,
  context: PDFContext,
  replace: (child: PDFObject) => PDFObject,
): PDFObject {
  if (object instanceof PDFArray) return context.obj(object.asArray().map(replace));
  const dict = dictOf(object);
  if (!dict) return object;
  const copy = PDFDict.withContext(context);
  for (const [key, value] of dict.entries()) {
    // The writer sets a stream's length afresh.
    if (dict === object || key !== PDFName.Length) copy.set(key, replace(value));
  }
  return object instanceof PDFRawStream ? PDFRawStream.of(copy, object.contents) : copy;
}
