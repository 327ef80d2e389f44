import { type PDFContext, PDFDict, type PDFObject } from '@cantoo/pdf-lib';
import type { Copier } from './copier.ts';
import { at, hasName, itemsOf } from './objects.ts';

/** The layers of all source files. Without this list a hidden layer would show. */
export class Layers {
  readonly #all: PDFObject[] = [];
  readonly #view: Record<string, PDFObject[]> = { OFF: [], Order: [], RBGroups: [], Locked: [], AS: [] };

  /** Call after the pages are copied: the layers of a file are kept only if those pages use one. */
  add(catalog: PDFDict, copier: Copier): void {
    const view = at(catalog, 'OCProperties', 'D');
    const layers = itemsOf(at(catalog, 'OCProperties', 'OCGs'));
    if (!(view instanceof PDFDict) || !layers.some((layer) => copier.replacementOf(copier.from.lookup(layer)))) return;
    const copies = (items: PDFObject[]): PDFObject[] => items.map((item) => copier.copy(item));
    this.#all.push(...copies(layers));
    for (const [key, items] of Object.entries(this.#view)) items.push(...copies(itemsOf(at(view, key))));
    if (!hasName(view, 'BaseState', 'OFF')) return;
    const shown = new Set(itemsOf(at(view, 'ON')));
    this.#view.OFF?.push(...copies(layers.filter((layer) => !shown.has(layer))));
  }

  write(context: PDFContext): PDFDict | undefined {
    return this.#all.length > 0 ? context.obj({ OCGs: this.#all, D: this.#view }) : undefined;
  }
}
