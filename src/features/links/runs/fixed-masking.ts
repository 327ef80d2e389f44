import { type ContentBlock, runFileScheme } from '../../../platform/contract/tool-data.ts';
import { inSlices } from '../../../platform/system/slices.ts';
import { UNNAMED_MARKER } from '../../../platform/vault/contract/secrets.ts';
import { maskBlocks, withoutSecretFiles } from '../../../platform/vault/file-check/blocks.ts';
import { FileCheck } from '../../../platform/vault/file-check/check.ts';
import { maskDeepInSteps } from '../../../platform/vault/masked-text.ts';
import type { Masking, Vault } from '../../../platform/vault/types.ts';
import { anyOf } from '../any-of.ts';
import type { CompiledInputs } from '../inputs/index.ts';
import type { FixedSecrets } from '../inputs/types.ts';
import { type Ending, endingWith } from './endings.ts';

/** The vault's masker leaves shorter values alone, and finds longer ones even inside a word. */
const LONG = 8;

/** Keeps a link's fixed credentials and paths out of what its tool tells a guest. */
export interface FixedMasking extends Masking {
  /** Of its credentials alone, if it has any. A file cannot be masked, and a path in it is no reason to withhold it. */
  credentials: Masking | undefined;
}

interface Values {
  short: string[];
  long: Masking;
}

/** Gives nothing for a link that has no such values, so that its runs pay nothing. */
export type FixedMaskingOf = (inputs: CompiledInputs, guestInput: unknown) => FixedMasking | undefined;

export function createFixedMasking(secrets: Pick<Vault, 'maskingOf'>): FixedMaskingOf {
  const kept = new WeakMap<CompiledInputs, ReturnType<typeof prepare>>();

  function sorted(values: string[], credentials: string[]): Values {
    // A path of one name, such as "/reports", is also the end of many a web address.
    const isLong = (value: string): boolean =>
      value.length >= LONG && (credentials.includes(value) || /.[\\/]./.test(value));
    return { short: values.filter((value) => !isLong(value)), long: secrets.maskingOf(values.filter(isLong), 'guest') };
  }

  function prepare({ credentials, paths }: FixedSecrets): { all: Values; credentials?: Values } | undefined {
    if (credentials.length + paths.length === 0) return undefined;
    const all = sorted([...credentials, ...paths], credentials);
    if (credentials.length === 0) return { all };
    return { all, credentials: paths.length > 0 ? sorted(credentials, credentials) : all };
  }

  return (inputs, guestInput) => {
    if (!kept.has(inputs)) kept.set(inputs, prepare(inputs.fixedSecrets()));
    const prepared = kept.get(inputs);
    if (!prepared) return undefined;
    const { all, credentials } = prepared;
    const typed = all.short.length > 0 ? JSON.stringify(guestInput) : '';
    return { ...maskingOf(all, typed), credentials: credentials && maskingOf(credentials, typed) };
  };
}

function maskingOf({ short, long }: Values, typed: string): Masking {
  // Masking a short value in the echo of a guest's own list of guesses would point out the right one.
  const words = short.filter((value) => !typed.includes(value));
  if (words.length === 0) return long;
  const { mask, maskDeep } = wordMasking(words);
  return { mask: (text) => mask(long.mask(text)), maskDeep: (value) => maskDeep(long.maskDeep(value)) };
}

/** Masks values only where they stand by themselves: as they are, or as JSON or a URL would write them. */
function wordMasking(values: string[]): Masking {
  const spellings = values.flatMap((value) => {
    const json = JSON.stringify(value).slice(1, -1);
    const ascii = json.replace(/[^ -~]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
    const url = new URLSearchParams({ '': value }).toString().slice(1);
    return [value, json, ascii, json.replaceAll('/', '\\/'), url, url.replaceAll('+', '%20')];
  });
  const pattern = new RegExp(
    String.raw`(?:(?<![\w.])|(?<=\\[nrt]|%[\dA-F]{2}))(?:${anyOf(spellings)})(?![\w-]|\.\d)`,
    'g',
  );
  const mask = (text: string): string => text.replace(pattern, UNNAMED_MARKER);
  const maskMember = (key: string, value: unknown): unknown => {
    if (typeof value === 'number') return values.includes(String(value)) ? UNNAMED_MARKER : value;
    // A block or a schema would break without its type.
    return typeof value === 'string' && key !== 'type' ? mask(value) : value;
  };
  return { mask, maskDeep: (value) => value && JSON.parse(JSON.stringify(value, maskMember)) };
}

/** Masks all that goes to the guest. The owner's detail stays as it is. */
export async function maskEnding(ending: Ending, masking: FixedMasking | undefined): Promise<Ending> {
  if (!masking) return ending;
  const { error } = ending;
  let { result } = ending;
  try {
    if (result && masking.credentials) result = await withoutSecretFiles(result, new FileCheck([masking.credentials]));
    return {
      ...ending,
      error: error?.code === 'tool_refused' ? { ...masking.maskDeep(error), code: error.code } : error,
      result: result && {
        ...result,
        content: await inSlices(maskBlocks(result.content, masking, isDownload)),
        structuredContent: await inSlices(maskDeepInSteps(result.structuredContent, masking)),
      },
    };
  } catch {
    return endingWith('tool_failed', 'The result is nested too deeply to be checked for fixed values.');
  }
}

function isDownload(block: ContentBlock): boolean {
  return block.type === 'resource_link' && block.uri.startsWith(runFileScheme);
}
