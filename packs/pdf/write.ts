import { type PDFContext, PDFHeader, PDFStreamWriter, PDFWriter } from '@cantoo/pdf-lib';
import type { Source } from './read.ts';

const objectsPerStream = 200;

/** Writes in the newest PDF version among the sources. Object streams need at least 1.5. */
export function writePdf(context: PDFContext, sources: Source[], { objectStreams = true } = {}): Promise<Uint8Array> {
  const versions = sources.map((source) => Number(source.context.header.getVersionString()));
  const [major, minor] = Math.max(objectStreams ? 1.5 : 1, ...versions)
    .toFixed(1)
    .split('.');
  context.header = PDFHeader.forVersion(Number(major), Number(minor));
  const writer = objectStreams
    ? PDFStreamWriter.forContext(context, Infinity, true, objectsPerStream)
    : PDFWriter.forContext(context, Infinity);
  return writer.serializeToBuffer();
}
