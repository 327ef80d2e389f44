import type { ErrorObject } from 'ajv';
import { type FieldError, Refusal, type RefusalCode } from '../../../platform/contract/errors.ts';
import { childPointer, type JsonObject, type Pointer } from '../../../platform/contract/json.ts';

export const MAX_FIELDS = 50;
const MAX_FIELDS_IN_MESSAGE = 3;
const MAX_POINTER_IN_MESSAGE = 200;

export function refuseFields(all: FieldError[], code: RefusalCode = 'invalid_input'): Refusal {
  const fields = all.slice(0, MAX_FIELDS);
  const sentences = fields
    .slice(0, MAX_FIELDS_IN_MESSAGE)
    .map(({ pointer, message }) => `${pointer.slice(0, MAX_POINTER_IN_MESSAGE) || 'The input'} ${message}.`);
  return new Refusal(code, sentences.join(' '), { fields });
}

/** The same for a withheld input as for a made-up one, so that neither can be told from the other. */
export function notAnInput(pointer: Pointer): FieldError {
  return { pointer, keyword: 'additionalProperties', message: 'is not an input of this link' };
}

/** Ajv's errors, each at its field. `base` is where the checked value lies in the input. */
export function fieldErrorsOf(errors: ErrorObject[], base: Pointer = ''): FieldError[] {
  const fields = errors.filter(({ keyword }) => keyword !== 'if').map((error) => fieldErrorOf(error, base));
  return [...new Map(fields.map((field) => [`${field.keyword} ${field.pointer}`, field])).values()];
}

function fieldErrorOf(
  { instancePath, keyword, params, message = 'is not valid' }: ErrorObject,
  base: Pointer,
): FieldError {
  const pointer = base + instancePath;
  if ('missingProperty' in params) {
    return { pointer: childPointer(pointer, params.missingProperty), keyword: 'required', message: 'is required' };
  }
  if ('additionalProperty' in params) return notAnInput(childPointer(pointer, params.additionalProperty));
  return { pointer, keyword, message: message.replace('NOT', 'not'), params: params as JsonObject };
}
