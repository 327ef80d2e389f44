import { constants, deflateSync, inflateSync } from 'node:zlib';
import { decodePDFRawStream, PDFName, PDFNull, PDFNumber, type PDFObject, PDFRawStream } from '@cantoo/pdf-lib';
import { at, resolvedItemsAt } from './objects.ts';

interface Filter {
  name: PDFObject;
  parameters: PDFObject;
}

const general = ['FlateDecode', 'LZWDecode', 'ASCII85Decode', 'ASCIIHexDecode', 'RunLengthDecode'].map(PDFName.of);
const maxDecodedBytes = 256 * 2 ** 20;
/** Above this the best level gains little and takes many times longer. */
const bestLevelBytes = 2 ** 20;

/** The plain bytes of a stream of drawing instructions or text. */
export function decode(stream: PDFRawStream): Buffer {
  const { data, remaining, predicted } = unwrap(stream);
  if (remaining.length > 0 || predicted) throw new Error('A page is encoded like an image.');
  return data;
}

/** The same data in fewer bytes, or the stream itself. Image codecs and predictors are left in place. */
export function recompress(stream: PDFRawStream): PDFRawStream {
  const { data, remaining, predicted } = unwrap(stream);
  const isImage = remaining.length > 0 && !predicted;
  const filters = isImage ? remaining : [{ name: PDFName.FlateDecode, parameters: predicted ?? PDFNull }, ...remaining];
  const dict = stream.dict.clone();
  const setAll = (key: string, values: PDFObject[]): void => {
    if (values.every((value) => value === PDFNull)) dict.delete(PDFName.of(key));
    else dict.set(PDFName.of(key), values.length === 1 ? (values[0] as PDFObject) : dict.context.obj(values));
  };
  setAll(
    'Filter',
    filters.map(({ name }) => name),
  );
  setAll(
    'DecodeParms',
    filters.map(({ parameters }) => parameters),
  );
  const level = data.length > bestLevelBytes ? 6 : 9;
  // Copied, since zlib's result holds on to a whole 16 KiB chunk.
  const packed = PDFRawStream.of(dict, isImage ? data : new Uint8Array(deflateSync(data, { level, memLevel: 9 })));
  return packed.sizeInBytes() < stream.sizeInBytes() ? packed : stream;
}

/** Undoes the general-purpose filters, stopping at an image codec or after one with a predictor. */
function unwrap({ dict, contents }: PDFRawStream): { data: Buffer; remaining: Filter[]; predicted?: PDFObject } {
  const allParameters = resolvedItemsAt(dict, 'DecodeParms');
  const remaining = resolvedItemsAt(dict, 'Filter').map((name = PDFNull, index) => ({
    name,
    parameters: allParameters[index] ?? PDFNull,
  }));
  let data = bufferOf(contents);
  while (remaining[0] && general.includes(remaining[0].name as PDFName)) {
    const { name, parameters } = remaining.shift() as Filter;
    if (name === PDFName.FlateDecode) {
      // As readers do, accept data that stops without its checksum.
      data = inflateSync(data, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: maxDecodedBytes });
    } else {
      const layer = PDFRawStream.of(dict.context.obj({ Filter: name, DecodeParms: parameters }), data);
      data = bufferOf(decodePDFRawStream(layer).decode());
    }
    const predictor = at(parameters, 'Predictor');
    if (predictor instanceof PDFNumber && predictor.asNumber() > 1) return { data, remaining, predicted: parameters };
  }
  return { data, remaining };
}

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
