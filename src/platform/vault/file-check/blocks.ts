import { inSlices, type Steps } from '../../system/slices.ts';
import { maskDeepInSteps } from '../masked-text.ts';
import type { Masking } from '../types.ts';
import type { FileCheck, Verdict } from './check.ts';
import { base64Starts } from './containers.ts';

/** A block of a tool's result, as MCP has it or as a guest gets it. */
interface Block {
  type: string;
  data?: string;
  resource?: object;
}

export interface Notice {
  type: 'text';
  text: string;
}

/** What stands in a result in place of a file. It never names the file, as the name may be the secret. */
export function noticeOf(verdict: Exclude<Verdict, 'clean'>): Notice {
  const reason = verdict === 'secret' ? 'it holds a secret' : 'it could not be checked for secrets';
  return { type: 'text', text: `A file is left out, since ${reason}.` };
}

/** The file that a block carries, if it does. */
function base64Of({ data, resource }: Block): string | undefined {
  return resource ? (resource as { blob?: string }).blob : data;
}

/** Masks a block. If that would alter the file in it, gives a notice instead. */
function* maskBlock<T extends Block>(block: T, masking: Masking): Steps<T | Notice> {
  const masked = yield* maskDeepInSteps(block, masking);
  // With a marker in it, a file is no longer base64.
  return base64Of(masked) === base64Of(block) ? masked : noticeOf('secret');
}

/** Masks each of a result's blocks that is not exempt. */
export function* maskBlocks<T extends Block>(
  blocks: T[],
  masking: Masking,
  isExempt?: (block: T) => boolean,
): Steps<(T | Notice)[]> {
  const masked: (T | Notice)[] = [];
  for (const block of blocks) {
    if (masked.push(isExempt?.(block) ? block : yield* maskBlock(block, masking)) > 1) yield;
  }
  return masked;
}

const MEMBERS_A_STEP = 64;

/** A container in base64 within a text, perhaps in lines, which JSON may have escaped. */
const packedInText = new RegExp(
  String.raw`(?:${base64Starts})(?<![a-zA-Z\d+/]{2}(?:${base64Starts}))[\w+/-]{16,}(?:(?:\r?\n|(?:\\r)?\\n|\\(?=/))[\w+/-]+)*={0,2}`,
  'g',
);

/** Puts a notice in place of each file in a result that a guest may not have: as a block, in a text or in its data. */
export async function withoutSecretFiles<T extends { content: Block[] }>(result: T, check: FileCheck): Promise<T> {
  const ofBlocks = new Set(result.content.flatMap((block) => base64Of(block) || []));
  const inTexts = await inSlices(packedFilesIn(result, ofBlocks));
  const notices = new Map<string | undefined, string>();
  for (const file of new Set([...ofBlocks, ...inTexts])) {
    const verdict = await check.verdictOn([Buffer.from(file.replace(/\\[rn]?/g, ''), 'base64')]);
    if (verdict !== 'clean') notices.set(file, noticeOf(verdict).text);
  }
  if (notices.size === 0) return result;

  const content = result.content.map((block) => {
    const text = notices.get(base64Of(block));
    return text ? { type: 'text', text } : block;
  });
  const replace = (_key: string, value: unknown): unknown => {
    if (typeof value !== 'string' || (ofBlocks.has(value) && !notices.has(value))) return value;
    return notices.get(value) ?? value.replace(packedInText, (file) => notices.get(file) ?? file);
  };
  return JSON.parse(JSON.stringify({ ...result, content }, replace));
}

function* packedFilesIn(value: unknown, known: Set<string>, files: string[] = []): Steps<string[]> {
  if (typeof value === 'string' && !known.has(value))
    for (const file of value.match(packedInText) ?? []) files.push(file);
  if (typeof value !== 'object' || value === null) return files;
  let count = 0;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    yield* packedFilesIn(member, known, files);
    if (++count % MEMBERS_A_STEP === 0) yield;
  }
  return files;
}
