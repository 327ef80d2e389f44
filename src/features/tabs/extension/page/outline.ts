import { controlRoles } from '../../contract/outline.ts';
import { drawnStyle, eachChild, frameIds, isFrame, isInline, tidy } from './dom.ts';
import { elementOf, refOf } from './refs.ts';
import { detailsOf, fieldName, invitesClicks, isField, roleOf, statedName } from './roles.ts';

/** Text, and between it the places where the worker puts what other frames show. */
export type Piece = string | { frameId?: string; depth: number };

/** What an element inherits from those around it. */
interface Place {
  depth: number;
  /** In a row, a heading or a control, blocks do not start lines. */
  oneLine: boolean;
  inControl: boolean;
  pointer: boolean;
  /** In a label, whose text is already the name of its field. */
  mute: boolean;
}

/** A sign that no page's text holds. */
const CELL_END = ' \uffff';

/** Their first text is their name. */
const namedByText = new Set([...controlRoles, 'heading', 'row', 'item', 'alert', 'status', 'tooltip']);
for (const role of ['textbox', 'searchbox', 'combobox', 'listbox']) namedByText.delete(role);

/** Describes one element, or the whole page, with a line for each control, landmark and run of text. */
export function outline(ref: string | undefined, depth: number, textRefs: boolean): Piece[] {
  const walk = new Walk(textRefs);
  const root = ref
    ? elementOf(ref)
    : (document.querySelector('dialog:modal') ?? document.body ?? document.documentElement);
  if (root) walk.element(root, { depth, oneLine: false, inControl: false, pointer: false, mute: false });
  return walk.finish(depth);
}

/** One pass over the drawn tree. The browser's accessibility tree would cost several times as much. */
class Walk {
  readonly #textRefs: boolean;
  readonly #lines: Piece[] = [];
  readonly #labels = new Map<Node, Map<Element | null, Element>>();
  #text = '';
  #keepsSpace = false;
  #textHolder: Element | undefined;
  /** The line that takes the next text as its name, if nothing comes between. */
  #unnamed: { index: number; name: string } | undefined;

  constructor(textRefs: boolean) {
    this.#textRefs = textRefs;
  }

  element(element: Element, place: Place): void {
    const style = drawnStyle(element);
    if (!style) {
      // Pages hide the real input behind a button of their own.
      if (element instanceof HTMLInputElement && element.type === 'file') this.#line(element, 'file', place);
    } else if (style.visibility !== 'visible') this.#children(element, place, false);
    else if (isFrame(element)) this.#frame(element, place);
    else this.#visible(element, style, place);
  }

  finish(depth: number): Piece[] {
    this.#flush(depth);
    const pieces: Piece[] = [];
    let text = '';
    for (const line of this.#lines) {
      if (typeof line === 'string') text += line && `${line}\n`;
      else {
        pieces.push(text, line);
        text = '';
      }
    }
    return [...pieces, text];
  }

  #visible(element: Element, style: CSSStyleDeclaration, place: Place): void {
    const pointer = style.cursor === 'pointer';
    const inner = pointer === place.pointer ? place : { ...place, pointer };
    const field = element instanceof HTMLLabelElement && element.control;
    let role = roleOf(element);
    const isPlain = !role || role === 'item' || role === 'row' || role === 'article';
    if (isPlain && ((pointer && !place.pointer && !place.inControl) || invitesClicks(element))) role = 'clickable';
    if (field) this.#label(element, field, inner);
    else if (role && !(role === 'heading' && place.inControl)) this.#line(element, role, inner);
    else if (element.localName === 'img' || element.localName === 'svg') this.#image(element, inner);
    else this.#plain(element, style, inner);
  }

  #image(image: Element, place: Place): void {
    const name = tidy(image.getAttribute('alt') ?? (statedName(image) || image.querySelector('title')?.textContent));
    const repeatsText = place.inControl && image.closest('a,button,[role=button]')?.textContent?.includes(name);
    if (name && !repeatsText) this.#write(place.inControl ? ` ${name} ` : ` (image: ${name}) `, image, place);
    if (!place.inControl) this.#children(image, place, true);
  }

  #plain(element: Element, style: CSSStyleDeclaration, place: Place): void {
    const tag = element.localName;
    const breaks = tag === 'br' || !isInline(style);
    if (breaks) this.#break(place);
    if (tag === 'pre') this.#keepsSpace = true;
    this.#children(element, place, true);
    if (place.oneLine && (tag === 'td' || tag === 'th' || /cell|header/.test(element.role ?? '')))
      this.#text += CELL_END;
    else if (breaks) this.#break(place);
    if (tag === 'pre') this.#keepsSpace = false;
  }

  #children(element: Element, place: Place, withText: boolean): void {
    eachChild(element, (child) => {
      if (child.nodeType === Node.ELEMENT_NODE) this.element(child as Element, place);
      else if (withText && child.nodeType === Node.TEXT_NODE) this.#write((child as Text).data, element, place);
    });
  }

  /** The label of a hidden field is what a person clicks, so it stands for the field. */
  #label(label: Element, field: HTMLElement, place: Place): void {
    const standsIn =
      !field.checkVisibility({ visibilityProperty: true }) && field.matches('[type=checkbox],[type=radio]');
    if (standsIn) this.#line(label, roleOf(field) as string, place, field);
    else
      this.#children(
        label,
        { ...place, mute: isField(field) && this.#labelOf(field) === label && !statedName(field) },
        true,
      );
  }

  #line(element: Element, role: string, place: Place, described = element): void {
    this.#flush(place.depth);
    const index = this.#lines.push('') - 1;
    const isControl = controlRoles.has(role);
    const isBare = role === 'row' || role === 'item';
    let name = statedName(element);
    if (isField(element)) name ||= fieldName(element, this.#labelOf(element));
    else {
      const first = { index, name: '' };
      // What only takes the focus may be a whole pane.
      const isPane = role === 'item' || (role === 'clickable' && !place.pointer);
      const oneLine = namedByText.has(role) && !isPane;
      this.#unnamed = namedByText.has(role) ? first : undefined;
      const inControl = place.inControl || (isControl && oneLine);
      this.#children(
        element,
        { depth: place.depth + 1, oneLine, inControl, pointer: place.pointer, mute: false },
        true,
      );
      this.#flush(place.depth + 1);
      if (name && first.name && first.name !== name) name += `: ${first.name}`;
      name ||= first.name || tidy(element.getAttribute('title'));
    }
    const below = this.#lines.length - index - 1;
    const only = this.#lines[index + 1];
    const isEmpty = (isBare || role === 'heading') && !name && below <= 1 && typeof only !== 'object';
    const isWrapper = role === 'clickable' && below === 1 && String(only).includes(`button ${JSON.stringify(name)} [`);
    if (isEmpty || isWrapper) {
      // What only holds one other line, or none, needs no line of its own.
      this.#lines.splice(index, 2, ...(only ? [String(only).slice(1)] : []));
      return;
    }
    const ref = isBare && !this.#textRefs ? '' : ` [${refOf(element)}]`;
    this.#lines[index] =
      `${' '.repeat(place.depth)}${role}${name && ` ${JSON.stringify(name)}`}${ref}${detailsOf(described)}`;
  }

  #frame(element: Element, { depth }: Place): void {
    this.#flush(depth);
    if (element.clientWidth < 2 || element.clientHeight < 2) return;
    const name = statedName(element) || tidy(element.getAttribute('title'));
    this.#lines.push(`${' '.repeat(depth)}iframe${name && ` ${JSON.stringify(name)}`} [${refOf(element)}]`);
    this.#lines.push({ frameId: frameIds.get(element), depth: depth + 1 });
  }

  #write(text: string, holder: Element, place: Place): void {
    if (place.mute) return;
    this.#text += text;
    if (this.#textRefs && text.trim()) this.#textHolder ??= holder;
  }

  #break(place: Place): void {
    if (place.oneLine) this.#text += ' ';
    else this.#flush(place.depth);
  }

  #flush(depth: number): void {
    if (!this.#text) return;
    const spaced = this.#keepsSpace ? this.#text.trim() : tidy(this.#text);
    // A row keeps its empty first cells, or the others would read as the wrong columns.
    const startsLine = this.#unnamed?.index === this.#lines.length - 1;
    const trimmed = spaced.replace(/(?<![\uffff ])[\uffff ]+$/, '');
    const text = (startsLine ? trimmed : trimmed.replace(/^[\uffff ]+/, '')).replace(/\uffff ?/g, '| ');
    const holder = this.#textHolder;
    this.#text = '';
    this.#textHolder = undefined;
    if (!text) return;
    const unnamed = this.#unnamed;
    this.#unnamed = undefined;
    if (unnamed?.index === this.#lines.length - 1 && this.#lines.at(-1) === '') unnamed.name = text;
    else this.#lines.push(`${' '.repeat(depth)}${JSON.stringify(text)}${holder ? ` [${refOf(holder)}]` : ''}`);
  }

  /** `field.labels` searches the whole document for each field. */
  #labelOf(field: Element): Element | undefined {
    const root = field.getRootNode() as Document;
    if (!this.#labels.has(root)) {
      this.#labels.set(
        root,
        new Map([...root.querySelectorAll('label')].reverse().map((label) => [label.control, label])),
      );
    }
    return this.#labels.get(root)?.get(field);
  }
}
