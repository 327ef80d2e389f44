import { PDFContext, PDFRawStream } from '@cantoo/pdf-lib';
import { Copier } from './copier.ts';
import { deduplicate } from './deduplicate.ts';
import { decode, recompress } from './filters.ts';
import type { Outcome, Report } from './job.ts';
import { at, hasName } from './objects.ts';
import { contentsOf, type Source } from './read.ts';
import { writePdf } from './write.ts';

/** The whole document without unreachable or repeated objects, packed tighter; or the original, if that is no larger. */
export async function compress(source: Source, report: Report): Promise<Outcome> {
  for (const page of source.pages) contentsOf(page);
  const context = PDFContext.create();
  const copier = new Copier(source.context, context);
  for (const key of ['Root', 'Info', 'ID'] as const) {
    const value = source.context.trailerInfo[key];
    if (value && source.context.lookup(value)) context.trailerInfo[key] = copier.copy(value);
  }
  deduplicate(context);

  const objects = context.enumerateIndirectObjects();
  objects.forEach(([ref, object], index) => {
    // Metadata stays as it is, for programs that search a file for it without parsing PDF.
    if (object instanceof PDFRawStream && !hasName(object, 'Type', 'Metadata')) context.assign(ref, smallest(object));
    report(index / objects.length);
  });
  const bytes = await writePdf(context, [source], { objectStreams: !isPdfA1(source) });
  return { bytes: bytes.length < source.file.length ? bytes : source.file, pages: source.pages.length };
}

function smallest(stream: PDFRawStream): PDFRawStream {
  try {
    return recompress(stream);
  } catch {
    // A stream that is too large or too odd to unpack is still the same stream when left alone.
    return stream;
  }
}

/** That archival standard forbids object streams. */
function isPdfA1({ catalog }: Source): boolean {
  const metadata = at(catalog, 'Metadata');
  return metadata instanceof PDFRawStream && /pdfaid:part(>|=["'])\s*1/.test(decode(metadata).toString());
}
