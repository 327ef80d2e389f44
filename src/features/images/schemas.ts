import { z } from 'zod';
import { isSecureUrl } from '../../platform/contract/hosts.ts';
import { seenField } from '../../platform/doors/seen.ts';

/** Takes a key as it is copied: bare, quoted, or as a line of a `.env` file or a header. */
const key = z
  .string()
  .max(1000)
  .transform((text) => text.replace(/\p{Cf}/gu, '').trim())
  .transform((text) => text.replace(/^((export +)?[A-Z_]+_KEY *= *|Bearer +)/, '').replace(/^(["'])(.*)\1$/, '$2'))
  .pipe(z.string().regex(/^[!-~]{8,}$/, 'A key is one word of at least 8 ASCII characters.'));

const address = z
  .string()
  .trim()
  .refine((text) => URL.canParse(text), 'Give a whole address, such as https://api.openai.com/v1.')
  .transform((text) => new URL(text))
  .refine(isSecureUrl, 'The address must use HTTPS, unless it is on this computer.')
  .refine(
    ({ username, password, search, hash }) => !(username || password || search || hash),
    'The address cannot hold a user name, password, query or fragment.',
  )
  .transform(({ origin, pathname }) => origin + pathname.replace(/(\/images\/generations)?\/*$/, ''));

const model = z
  .string()
  .trim()
  .regex(/^[\w.:/-]{1,100}$/, 'A model is named like gpt-image-2.');

/** What is left out stays as it is. A `null` key turns images off. */
export const changeSchema = z
  .strictObject({ ...seenField, key: key.nullable(), hermesKey: z.boolean(), address, model })
  .partial();
