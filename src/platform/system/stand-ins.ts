import { unmarkNumbers } from '../contract/exact-numbers.ts';
import { newId } from './keys.ts';
import { inSlices } from './slices.ts';
import { isLarge, stringifyInSteps } from './stringify-in-steps.ts';

const standIn = /\{"sharelet\/stand-in":"([\da-f]{24})"\}/;

/** Lets a library that writes JSON at once send large objects. They are written ahead in slices, and it gets a stand-in. */
export class StandIns {
  readonly #written = new Map<string, string[]>();

  /** A small object is returned as it is. */
  async of<T extends object>(value: T): Promise<T> {
    if (!isLarge(value)) return value;
    const id = newId();
    this.#written.set(id, (await inSlices(stringifyInSteps(value))).parts);
    return { 'sharelet/stand-in': id } as T;
  }

  /** What to send for the library's text, in parts, with every number exact. */
  partsOf(json: string): string[] {
    const found = this.#written.size > 0 ? standIn.exec(json) : null;
    const [whole = '', id = ''] = found ?? [];
    const parts = this.#written.get(id);
    if (!found || !parts) return [unmarkNumbers(json)];
    this.#written.delete(id);
    return [unmarkNumbers(json.slice(0, found.index)), ...parts, unmarkNumbers(json.slice(found.index + whole.length))];
  }
}
