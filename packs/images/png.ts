import { crc32 } from 'node:zlib';

const signature = Buffer.from('89504e470d0a1a0a', 'hex');
/** A chunk's length, type and checksum. */
const FRAME_BYTES = 12;

/** Whether the bytes are one whole PNG of this edge length, with every checksum right and nothing after it. */
export function isSquarePng(bytes: Buffer, edge: number): boolean {
  if (!bytes.subarray(0, signature.length).equals(signature)) return false;
  const types: string[] = [];
  let start = signature.length;
  while (types.at(-1) !== 'IEND') {
    if (start + FRAME_BYTES > bytes.length) return false;
    const end = start + FRAME_BYTES + bytes.readUInt32BE(start);
    if (end > bytes.length || crc32(bytes.subarray(start + 4, end - 4)) !== bytes.readUInt32BE(end - 4)) return false;
    types.push(bytes.toString('latin1', start + 4, start + 8));
    start = end;
  }
  const isWhole = start === bytes.length && types[0] === 'IHDR' && types.includes('IDAT');
  return isWhole && bytes.readUInt32BE(16) === edge && bytes.readUInt32BE(20) === edge;
}
