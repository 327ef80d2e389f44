import { type PDFContext, PDFDict, PDFInvalidObject, PDFName, type PDFObject, PDFRawStream } from '@cantoo/pdf-lib';
import { decode } from './filters.ts';
import { maxPages, PdfError } from './job.ts';
import { at, hasName, itemsOf, resolvedItemsAt } from './objects.ts';
import { Parser } from './parser.ts';

export interface Source {
  file: Buffer;
  context: PDFContext;
  catalog: PDFDict;
  pages: Page[];
}

export interface Page {
  dict: PDFDict;
  /** With what it inherits from the page tree. */
  entries: Map<PDFName, PDFObject>;
}

const inheritable = ['Resources', 'MediaBox', 'CropBox', 'Rotate'].map(PDFName.of);

/** Parses a PDF, refusing one that is damaged, encrypted or signed. */
export async function readPdf(file: Buffer): Promise<Source> {
  if (!file.subarray(0, 1024).includes('%PDF-')) throw damaged('it has no PDF header');
  if (file.lastIndexOf('%%EOF') <= file.lastIndexOf('endobj')) throw damaged('it is cut short');
  const context = await new Parser(file).parseDocument();
  if (context.lookup(context.trailerInfo.Encrypt) instanceof PDFDict) throw new PdfError('encrypted_pdf');
  for (const [ref, object] of context.enumerateIndirectObjects()) {
    // Some producers write empty objects, which readers take as null.
    if (object instanceof PDFInvalidObject && object.sizeInBytes() > 0) throw damaged(`object ${ref} is unreadable`);
    if (object instanceof PDFInvalidObject) context.delete(ref);
    if (at(object, 'ByteRange') || at(object, 'V', 'ByteRange')) throw new PdfError('signed_pdf');
  }
  const catalog = context.lookup(context.trailerInfo.Root, PDFDict);
  return { file, context, catalog, pages: pagesUnder(at(catalog, 'Pages')) };
}

/** A page's drawing instructions. Throws if any are missing or corrupt. */
export function contentsOf({ dict }: Page): Buffer[] {
  return resolvedItemsAt(dict, 'Contents').map((stream) => {
    if (!(stream instanceof PDFRawStream)) throw damaged('part of a page is missing');
    return decode(stream);
  });
}

export function damaged(cause: string): PdfError {
  return new PdfError('invalid_pdf', `A file is damaged or is not a PDF: ${cause}.`);
}

function pagesUnder(root: PDFObject | undefined): Page[] {
  const pages: Page[] = [];
  const branches = new Set<PDFDict>();
  function visit(node: PDFObject | undefined, inherited: Page['entries']): void {
    if (!(node instanceof PDFDict) || branches.has(node)) throw damaged('its page tree is broken');
    const entries = new Map([...inherited, ...node.entries()]);
    if (hasName(node, 'Type', 'Page') || !at(node, 'Kids')) {
      if (itemsOf(node.get(PDFName.Contents)).length > 0 && !node.context.lookup(node.get(PDFName.Contents))) {
        throw damaged('the content of a page is missing');
      }
      if (pages.push({ dict: node, entries }) > maxPages) throw new PdfError('too_many_pages');
      return;
    }
    branches.add(node);
    const passedOn = new Map([...entries].filter(([key]) => inheritable.includes(key)));
    for (const kid of resolvedItemsAt(node, 'Kids')) visit(kid, passedOn);
  }
  visit(root, new Map());
  if (pages.length === 0) throw damaged('it has no pages');
  return pages;
}
