import { atOnce, Backlog, type Steps } from '../../system/slices.ts';
import { splitText } from '../../system/stringify-in-steps.ts';
import type { Masking } from '../types.ts';
import { Finder } from './finder.ts';
import { GRAM } from './needles.ts';
import { MaskingStream } from './stream.ts';
import type { Target } from './targets.ts';

export type { Target };

/** Longer texts go through a stream, so that working memory does not grow with them. */
const BLOCK = 64 * 1024;

/** Smaller numbers are statuses and counts. */
const SHORTEST_NUMBER = 10_000;

const isByte = (item: unknown): boolean => typeof item === 'number' && (item & 255) === item;

export interface Masker extends Masking {
  stream(): MaskingStream;
  /** It is masked from now on. */
  add(target: Target): void;
  /** Works out the targets' forms in slices. Otherwise the next use does that at once. */
  prepare(): Promise<void>;
}

/** Masks the targets in every form that it knows: as they are, quoted, escaped, wrapped or encoded. */
export function createMasker(targets: Target[]): Masker {
  const finder = new Finder();
  const backlog = new Backlog();
  const add = (target: Target): void => backlog.add(finder.add(target));
  for (const target of targets) add(target);

  function isEmpty(): boolean {
    backlog.finishNow();
    return finder.isEmpty;
  }

  function stream(): MaskingStream {
    backlog.finishNow();
    return new MaskingStream(finder);
  }

  function mask(text: string): string {
    if (isEmpty()) return text;
    if (text.length <= BLOCK && finder.find(Buffer.from(text)).length === 0) return text;
    return atOnce(maskInSteps(text));
  }

  function* maskInSteps(text: string): Steps<string> {
    const masking = stream();
    const parts: Buffer[] = [];
    for (const piece of splitText(text, Math.max(BLOCK, finder.reach * 256))) {
      yield void parts.push(masking.push(Buffer.from(piece)));
    }
    parts.push(masking.end());
    return masking.hasMasked ? Buffer.concat(parts).toString() : text;
  }

  /** What holds no secret is returned as it is, not as a copy. */
  function maskDeep<T>(value: T): T {
    if (typeof value === 'string') return mask(value) as T;
    if (typeof value === 'number')
      return (value < SHORTEST_NUMBER || mask(`${value}`) === `${value}` ? value : mask(`${value}`)) as T;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) {
      const list = value.length >= GRAM && value.every(isByte) ? value.join() : '';
      const maskedList = list && mask(list);
      if (maskedList !== list)
        return maskedList.split(',').map((item) => (/^\d+$/.test(item) ? Number(item) : item)) as T;
      const items = value.map(maskDeep);
      return items.every((item, index) => item === value[index]) ? value : (items as T);
    }
    const entries = Object.entries(value);
    const masked = entries.map(([key, part]) => [key.length < GRAM ? key : mask(key), maskDeep(part)]);
    const isSame = entries.every(([key, part], index) => masked[index]?.[0] === key && masked[index][1] === part);
    return isSame ? value : Object.fromEntries(masked);
  }

  return {
    mask,
    maskInSteps,
    maskDeep: (value) => (isEmpty() ? value : maskDeep(value)),
    stream,
    add,
    prepare: () => backlog.finish(),
  };
}
