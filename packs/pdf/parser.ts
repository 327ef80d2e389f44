import { type PDFDict, PDFName, PDFParser, PDFRef, type Position } from '@cantoo/pdf-lib';

const numberObject = /(?<!\d)(\d{1,10})\s{1,9}\d{1,5}\s{1,9}obj\s*(\d{1,10})\s*endobj/g;
const streamEnd = /^\s*endstream/;

/**
 * pdf-lib ignores a stream length that is given by reference, and searches for the end instead. That
 * drops a final carriage return from the data and is misled by the word "stream" in it.
 */
export class Parser extends PDFParser {
  readonly #file: Buffer;
  #lastDict?: PDFDict;
  #numbers?: Map<number, number>;

  constructor(file: Buffer) {
    super(file);
    this.#file = file;
  }

  protected override parseDict(ref?: PDFRef): PDFDict {
    this.#lastDict = super.parseDict(ref);
    return this.#lastDict;
  }

  protected override findEndOfStreamFallback(position: Position): number {
    const ref = this.#lastDict?.get(PDFName.Length);
    const length = ref instanceof PDFRef ? this.#numberAt(ref) : undefined;
    const end = this.bytes.offset() + (length ?? 0);
    const ending = length !== undefined && streamEnd.exec(this.#file.toString('latin1', end, end + 16));
    if (!ending) return super.findEndOfStreamFallback(position);
    this.bytes.moveTo(end + ending[0].length);
    return end;
  }

  #numberAt(ref: PDFRef): number | undefined {
    this.#numbers ??= new Map(
      Array.from(this.#file.toString('latin1').matchAll(numberObject), ([, id, value]) => [Number(id), Number(value)]),
    );
    return this.#numbers.get(ref.objectNumber);
  }
}
