import type { JsonSchema } from '../../../platform/contract/json.ts';
import { textOf } from '../../../platform/contract/schema/index.ts';
import type { UploadTerms } from '../../../platform/contract/tool-data.ts';
import type { InputAccess } from '../contract/inputs.ts';
import { inputLimits } from '../contract/limits.ts';
import type { Clues } from './sensitivity.ts';
import type { Delivery } from './types.ts';

export const pdfUploadsFormat = 'sharelet-pdf-uploads';
const outputFolderFormat = 'sharelet-output-folder';
/** Room in a data URI for what comes before the data. */
const DATA_URI_HEAD = 100;

/** The access that an input's own format asks for. */
export function accessByFormat({ format }: JsonSchema): InputAccess | undefined {
  if (format === pdfUploadsFormat) return { kind: 'upload', accept: ['application/pdf', '.pdf'] };
  return format === outputFolderFormat ? { kind: 'download', fileName: 'output' } : undefined;
}

/** How a text input takes a file's bytes, if its schema says that it does. */
export function declaredEncodingOf({ format, contentEncoding, pattern }: JsonSchema): Delivery | undefined {
  if (/^data-ur[il]$/.test(textOf(format) ?? '') || textOf(pattern)?.startsWith('^data:')) return 'data-uri';
  return contentEncoding === 'base64' || format === 'byte' || format === 'base64' ? 'base64' : undefined;
}

/** The same, going by its name and description. */
export function describedEncodingOf({ name, description }: Clues): Delivery | undefined {
  // "Base64, with no data URL prefix" names both.
  const wanted = description.replace(/\b(no|not|without|never|omit|strip|excluding)\b[^.;)]{0,60}/gi, '');
  if (/\bdata ur[il]$/.test(name) || /\bdata[ :-]{1,2}ur[il]\b/i.test(wanted)) return 'data-uri';
  if (/\b(base64|b64)\b/.test(name)) return 'base64';
  const isFile = /\b(file|image|audio|video|pdf|document|photo|picture|attachment|bytes)/i.test(`${name} ${wanted}`);
  const isOnlyBase64 = /\bbase-?64\b/i.test(wanted) && !/\b(or|if|when|unless)\b/i.test(wanted);
  return isFile && isOnlyBase64 ? 'base64' : undefined;
}

export function namesFolder(variant: JsonSchema, { name, description }: Clues): boolean {
  if (variant.format === outputFolderFormat || variant.format === 'directory-path') return true;
  if (/(dir|directory|folder)( path)?$/.test(name)) return true;
  return (
    !/\bfile/.test(name) && /^(\S+ ){0,4}(directory|folder)\b/i.test(description) && !/\bfile\b/i.test(description)
  );
}

export function uploadTermsOf(
  variant: JsonSchema,
  delivery: Delivery,
  rule: Extract<InputAccess, { kind: 'upload' }>,
): UploadTerms {
  const mediaType = textOf(variant.contentMediaType);
  const accept = rule.accept ?? (mediaType && mediaType !== 'application/octet-stream' ? [mediaType] : undefined);
  let maxBytes = rule.maxBytes ?? (delivery === 'path' ? inputLimits.fileBytes : inputLimits.inlineFileBytes);
  if (delivery !== 'path' && typeof variant.maxLength === 'number') {
    const room = variant.maxLength - (delivery === 'data-uri' ? DATA_URI_HEAD : 0);
    maxBytes = Math.min(maxBytes, Math.max(0, Math.floor(room / 4) * 3));
  }
  return { ...(accept?.length && { accept }), maxBytes };
}
