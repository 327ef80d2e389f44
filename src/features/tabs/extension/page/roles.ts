import { controlRoles, groupRoles } from '../../contract/outline.ts';
import { tidy } from './dom.ts';
import { isPassword } from './passwords.ts';

const tagRoles = new Map(
  Object.entries({
    ...{ button: 'button', summary: 'button', textarea: 'textbox', select: 'select', dialog: 'dialog' },
    ...{ nav: 'navigation', main: 'main', aside: 'complementary', form: 'form', fieldset: 'group', search: 'search' },
    ...{ table: 'table', tr: 'row', li: 'item', article: 'article', canvas: 'canvas', video: 'video', audio: 'audio' },
    ...{ progress: 'progressbar', meter: 'meter' },
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, 'heading'])),
  }),
);
const inputRoles = new Map(
  Object.entries({
    ...{ button: 'button', submit: 'button', reset: 'button', image: 'button', checkbox: 'checkbox', radio: 'radio' },
    ...{ range: 'slider', number: 'spinbutton', search: 'searchbox', file: 'file' },
  }),
);
const ariaStates = ['checked', 'selected', 'pressed', 'expanded', 'required', 'invalid'];

export function roleOf(element: Element): string | undefined {
  const stated = element.getAttribute('role')?.split(' ')[0];
  if (stated && (controlRoles.has(stated) || groupRoles.has(stated))) return stated;
  const tag = element.localName;
  if (tag === 'input') return inputRoles.get((element as HTMLInputElement).type) ?? 'textbox';
  if (tag === 'a') return element.hasAttribute('href') ? 'link' : undefined;
  if (element.hasAttribute('contenteditable') && (element as HTMLElement).isContentEditable) return 'textbox';
  return stated === 'listitem' ? 'item' : tagRoles.get(tag);
}

/** Signs that a script has made a plain element into a control. */
export function invitesClicks(element: Element): boolean {
  const tabIndex = element.getAttribute('tabindex');
  return (
    (tabIndex !== null && tabIndex !== '-1') ||
    element.hasAttribute('onclick') ||
    element.getAttribute('draggable') === 'true'
  );
}

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export function isField(element: Element): element is Field {
  return element.localName === 'input' || element.localName === 'textarea' || element.localName === 'select';
}

export function statedName(element: Element): string {
  const root = element.getRootNode() as Document;
  const ids = element.getAttribute('aria-labelledby')?.split(' ');
  return (
    tidy(ids?.map((id) => root.getElementById?.(id)?.textContent).join(' ')) || tidy(element.getAttribute('aria-label'))
  );
}

export function fieldName(field: Field, label: Element | undefined): string {
  const { type } = field;
  if (inputRoles.get(type) === 'button') return field.value || field.getAttribute('alt') || type;
  return (label && labelText(label)) || field.getAttribute('placeholder') || field.title || field.name;
}

function labelText(label: Element): string {
  const textOf = (node: Node): string => {
    if (node instanceof Text) return node.data;
    return node instanceof Element && !isField(node) ? [...node.childNodes].map(textOf).join('') : '';
  };
  return tidy(textOf(label));
}

/** What follows the reference on an element's line. */
export function detailsOf(element: Element): string {
  let details = isField(element) ? fieldDetails(element) + complaintOf(element) : '';
  if (element.matches(':disabled,[aria-disabled=true]')) details += ' disabled';
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement)
    details += ` value=${element.value}`;
  if (element.localName === 'summary' && element.parentElement?.hasAttribute('open')) details += ' expanded';
  if (element.getAttributeNames().some((name) => name.startsWith('aria-'))) details += ariaDetails(element);
  return element instanceof HTMLAnchorElement ? details + destination(element) : details;
}

/** Why the browser would not send the form. It says so in a bubble that is no part of the page. */
function complaintOf(field: Field): string {
  if (!field.matches(':user-invalid')) return '';
  return isPassword(field) ? ' invalid' : ` invalid=${JSON.stringify(field.validationMessage)}`;
}

function ariaDetails(element: Element): string {
  const states = ariaStates.map((state) => {
    const value = element.getAttribute(`aria-${state}`);
    if (value === 'false' && state === 'expanded') return ' collapsed';
    return value === 'true' ? ` ${state}` : value === 'mixed' ? ' mixed' : '';
  });
  const value = element.getAttribute('aria-valuenow');
  return states.join('') + (value ? ` value=${JSON.stringify(value)}` : '');
}

function fieldDetails(field: Field): string {
  const required = field.required ? ' required' : '';
  if (field instanceof HTMLSelectElement) {
    const labels = (options: Iterable<HTMLOptionElement>) => JSON.stringify([...options].map(({ label }) => label));
    return `${required}${field.multiple ? ' multiple' : ''} selected=${labels(field.selectedOptions)} options=${labels(field.options)}`;
  }
  const { type, value, checked, indeterminate, files, readOnly } = field as HTMLInputElement;
  if (isPassword(field)) return `${required} password${value ? ' filled' : ''}`;
  if (type === 'checkbox' && indeterminate) return `${required} mixed`;
  if (type === 'checkbox' || type === 'radio') return required + (checked ? ' checked' : '');
  if (inputRoles.get(type) === 'button') return '';
  const shown = files ? [...files].map(({ name }) => name).join(', ') : value;
  const kind = type === 'text' || type === 'textarea' || inputRoles.has(type) ? '' : ` type=${type}`;
  return `${kind}${required}${readOnly ? ' readonly' : ''}${shown ? ` value=${JSON.stringify(shown)}` : ''}`;
}

function destination({ href }: HTMLAnchorElement): string {
  if (!/^(https?|mailto|tel):\S+$/.test(href) || href.endsWith('#')) return '';
  return ` ${href.startsWith(`${origin}/`) ? href.slice(origin.length) : href}`;
}
