import { indicatorTag } from '../policy/types.ts';

const unread = new Set(['script', 'style', 'noscript', 'template', 'head', 'datalist', indicatorTag]);
const closedRoots = new WeakMap<Element, ShadowRoot>();
const examined = new WeakSet<Element>();
let suspects: Element[] = [];

/** The frame that each frame element holds, as the worker has told us. */
export const frameIds = new WeakMap<Element, string>();
export const frameElements = new Map<string, Element>();

export function isFrame(element: Element): boolean {
  return element.localName === 'iframe' || element.localName === 'frame' || frameIds.has(element);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** Sets aside an element that may have a closed shadow root, which only the debugger can look into. */
export function suspect(element: Element): void {
  if (examined.has(element) || element.shadowRoot) return;
  examined.add(element);
  suspects.push(element);
}

export function hasSuspects(): boolean {
  return suspects.length > 0;
}

/** Returns the elements that were set aside since the last call. */
export function takeSuspects(): Element[] {
  const taken = suspects;
  suspects = [];
  return taken;
}

export function addClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

/** The children as they are drawn: through shadow roots and slots. */
export function eachChild(element: Element, visit: (child: Node) => void): void {
  const tag = element.localName;
  const assigned = tag === 'slot' ? (element as HTMLSlotElement).assignedNodes() : undefined;
  const isFolded = tag === 'details' && !element.hasAttribute('open');
  if (assigned?.length || isFolded) {
    for (const child of assigned ?? element.querySelectorAll(':scope>summary')) visit(child);
    return;
  }
  const first = (shadowOf(element) ?? element).firstChild;
  const isCustom = tag.includes('-') && element.matches(':defined');
  if (isCustom || (!first && (tag === 'div' || tag === 'span') && (element as HTMLElement).offsetHeight))
    suspect(element);
  for (let child = first; child; child = child.nextSibling) visit(child);
}

/** An element's style, or undefined if it is not drawn. */
export function drawnStyle(element: Element): CSSStyleDeclaration | undefined {
  if (unread.has(element.localName)) return undefined;
  const style = getComputedStyle(element);
  return style.display === 'none' ? undefined : style;
}

export function isInline({ display }: CSSStyleDeclaration): boolean {
  return display === 'inline' || display === 'contents';
}

/** Like `querySelectorAll`, but it also searches shadow roots. */
export function findAll(selector: string, root: Document | ShadowRoot = document): Element[] {
  const inShadows = [...root.querySelectorAll('*')].flatMap((element) => {
    const shadow = shadowOf(element);
    return shadow ? findAll(selector, shadow) : [];
  });
  return [...root.querySelectorAll(selector), ...inShadows];
}

/** Follows `pick` from the document down through shadow roots. */
export function innermost(pick: (root: DocumentOrShadowRoot) => Element | null): Element | undefined {
  let element = pick(document);
  while (element) {
    const shadow = shadowOf(element);
    const inner = shadow && pick(shadow);
    if (!inner || inner === element) return element;
    element = inner;
  }
  return undefined;
}

/** Like `contains`, but it follows slots and shadow roots. */
export function isWithin(node: Node | null | undefined, ancestor: Element): boolean {
  while (node && node !== ancestor)
    node = (node as Element).assignedSlot ?? node.parentNode ?? (node as ShadowRoot).host;
  return node === ancestor;
}

/** The text on one line, with single spaces. */
export function tidy(text: string | null | undefined): string {
  return text ? text.replace(/\s+/g, ' ').trim() : '';
}
