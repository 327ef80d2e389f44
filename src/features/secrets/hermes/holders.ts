import { LRUCache } from 'lru-cache';

/** Each is a few short strings, and Hermes itself forgets a finished process long before this many others begin. */
const REMEMBERED = 2000;

/**
 * Which secrets a program was given, by the texts that Hermes later names it with: its ticket, its process's id, or
 * the task whose scripts share one Python. A short value is masked only in what such a program prints.
 */
export class Holders {
  readonly #names = new LRUCache<string, string[]>({ max: REMEMBERED });

  add(label: string, names: string[]): void {
    this.#names.set(label, [...new Set([...this.of(label), ...names])]);
  }

  of(label: string): string[] {
    return this.#names.get(label) ?? [];
  }

  namedIn(text: string): string[] {
    if (this.#names.size === 0) return [];
    const labels = text.matchAll(/\bproc_\w+|(?<=' )[\w-]{43}(?=\))/g);
    return Array.from(labels, ([label]) => this.of(label)).flat();
  }
}
