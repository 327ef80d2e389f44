import { extname } from 'node:path';

const MAX_NAME_BYTES = 200;
const MAX_EXTENSION_LENGTH = 16;
/** Windows takes these for devices, in any folder and with any extension. */
export const deviceName = /^(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)/i;

/**
 * A name that is one plain file on every system, and that means nothing more to a tool that puts it in a shell command
 * or a pattern. Letters of every script are kept.
 */
export function safeFileName(given: string): string {
  const last = given.split(/[\\/]/).at(-1) as string;
  const plain = last
    .normalize('NFC')
    .replace(/[^\p{L}\p{M}\p{N}\p{Extended_Pictographic} ._+,=@-]+/gu, '_')
    .replace(/^[ .-]+|[ .]+$/g, '');
  const name = deviceName.test(plain) ? `_${plain}` : plain || 'file';
  const extension = extname(name).length <= MAX_EXTENSION_LENGTH ? extname(name) : '';
  const room = new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(extension));
  const stem = name.slice(0, name.length - extension.length);
  return stem.slice(0, new TextEncoder().encodeInto(stem, room).read) + extension;
}
