import { gather } from '../../../ui/console/plug-ins.tsx';
import { messages, optional } from '../../../ui/i18n.ts';
import type { Json, JsonObject } from '../../contract/json.ts';
import type { Approval } from '../contract/approvals.ts';
import type english from '../locales/en/approvals.json';

export const t = messages<typeof english>('approvals');

/** A kind's wording is optional, so that whatever is asked can still be shown. */
export const worded = optional(t);

/** `<kind>.title`, which takes the action's entries as its values. */
export function titleOf({ kind, action, title }: Pick<Approval, 'kind' | 'action' | 'title'>): string {
  return worded(`${kind}.title`, valuesOf(action)) ?? title;
}

/** Entries as a message's values. A list stands for its length. */
export function valuesOf(action: JsonObject): Record<string, string | number> {
  const plain = (value: Json): string | number =>
    Array.isArray(value) ? value.length : typeof value === 'number' ? value : String(value);
  return Object.fromEntries(Object.entries(action).map(([name, value]) => [name, plain(value)]));
}

export function labelOf(kind: string, name: string): string {
  return worded(`${kind}.entry.${name}`) ?? worded(`entry.${name}`) ?? name;
}

/** An action as the entries to read, and its identifiers. */
export function splitEntries(action: JsonObject): [JsonObject, JsonObject] {
  const [identifiers, inTitle] = [gather((each) => each.identifiers), gather((each) => each.inTitle)];
  const entries = Object.entries(action).filter(([name]) => !inTitle.includes(name));
  const part = (isId: boolean): JsonObject =>
    Object.fromEntries(entries.filter(([name]) => identifiers.includes(name) === isId));
  return [part(false), part(true)];
}

export function isDuration(name: string): boolean {
  return name.endsWith('Seconds');
}
