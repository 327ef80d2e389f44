import type { FieldError } from '../../../platform/contract/errors.ts';
import type { Pointer } from '../../../platform/contract/json.ts';
import type { UploadTerms } from '../../../platform/contract/tool-data.ts';
import { isAccepted } from './media-types.ts';

export function tooLarge(pointer: Pointer, maxBytes: number): FieldError {
  const size = maxBytes < 2 ** 20 ? `${maxBytes} bytes` : `${Number((maxBytes / 2 ** 20).toFixed(1))} MB`;
  return { pointer, keyword: 'maxBytes', message: `takes at most ${size}`, params: { maxBytes } };
}

/** Why an input does not take a file, if it does not. */
export function faultOf(
  pointer: Pointer,
  { accept, maxBytes }: UploadTerms,
  file: { name: string; mediaType: string; bytes: number },
): FieldError | undefined {
  if (file.bytes > maxBytes) return tooLarge(pointer, maxBytes);
  if (!accept || isAccepted(accept, file)) return undefined;
  return {
    pointer,
    keyword: 'accept',
    message: `takes only these kinds of file: ${accept.join(', ')}`,
    params: { accept },
  };
}
