const refs = new WeakMap<Element, string>();
const elements = new Map<string, WeakRef<Element>>();
const collected = new FinalizationRegistry<string>((ref) => elements.delete(ref));

/** The worker carries the count from document to document, so that an old reference never names a new element. */
export const refCount = { used: 0 };

/** The reference by which agents name an element, such as `ref_12`. It is made on first use. */
export function refOf(element: Element): string {
  let ref = refs.get(element);
  if (!ref) {
    ref = `ref_${++refCount.used}`;
    refs.set(element, ref);
    elements.set(ref, new WeakRef(element));
    collected.register(element, ref);
  }
  return ref;
}

/** Whether this document gave out the reference. */
export function holds(ref: string): boolean {
  return elements.has(ref);
}

/** A page may ask for files through an input that it never attaches. */
let chooser: Element | undefined;

export function keepChooser(input: Element): void {
  chooser = input;
}

export function chooserRef(): string | undefined {
  return chooser && refOf(chooser);
}

export function isOnPage(ref: string): boolean {
  return elements.get(ref)?.deref()?.isConnected === true;
}

/** The element behind a reference. Throws if it has left the page. */
export function elementOf(ref: string): Element {
  const element = elements.get(ref)?.deref();
  if (element && (element.isConnected || element === chooser)) return element;
  throw new Error(`${ref} is not on the page now. Read the page again.`);
}
