import { type PDFContext, PDFNull, type PDFObject, PDFRef } from '@cantoo/pdf-lib';
import { mapChildren } from './objects.ts';

/**
 * Copies objects, and all that they refer to, into another document. Unlike pdf-lib's own copier it can be
 * told where to stop, and a long chain of references does not deepen the stack.
 */
export class Copier {
  readonly #copies = new Map<PDFObject, PDFObject>();
  readonly #waiting: [PDFRef, PDFObject][] = [];

  constructor(
    readonly from: PDFContext,
    readonly to: PDFContext,
    /** Gives what to copy in an indirect object's place. */
    readonly trim: (object: PDFObject) => PDFObject = (object) => object,
  ) {}

  /** From now on, references to `original` become `replacement`, and nothing is reached through it. */
  replace(original: PDFObject, replacement: PDFObject): void {
    this.#copies.set(original, replacement);
  }

  /** What a reference to `original` has been told to become. */
  replacementOf(original: PDFObject | undefined): PDFObject | undefined {
    return original && this.#copies.get(original);
  }

  copy(object: PDFObject): PDFObject {
    const copy = this.#copyDirect(object);
    for (let next = this.#waiting.pop(); next; next = this.#waiting.pop()) {
      this.to.assign(next[0], this.#copyDirect(this.trim(next[1])));
    }
    return copy;
  }

  #copyDirect(object: PDFObject): PDFObject {
    if (!(object instanceof PDFRef)) return mapChildren(object, this.to, (child) => this.#copyDirect(child));
    const target = this.from.lookup(object);
    if (!target || target === PDFNull) return PDFNull;
    const known = this.#copies.get(target);
    if (known) return known;
    const ref = this.to.nextRef();
    this.#copies.set(target, ref);
    this.#waiting.push([ref, target]);
    return ref;
  }
}
