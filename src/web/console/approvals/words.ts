import type { Approval } from '../../../protocol/approvals.ts';
import type { Json } from '../../../protocol/json.ts';
import type english from '../../locales/en/approvals.json';
import { messages, optional } from '../../ui/i18n.ts';

export const t = messages<typeof english>('approvals');

/** A kind's wording is optional, so that whatever is asked can still be shown. */
export const worded = optional(t);

/** `<kind>.title`, which takes the action's entries as its values. A list stands for its length. */
export function titleOf({ kind, action, title }: Pick<Approval, 'kind' | 'action' | 'title'>): string {
  const plain = (value: Json): string | number =>
    Array.isArray(value) ? value.length : typeof value === 'number' ? value : String(value);
  const values = Object.entries(action).map(([name, value]) => [name, plain(value)]);
  return worded(`${kind}.title`, Object.fromEntries(values)) ?? title;
}

export function labelOf(kind: string, name: string): string {
  return worded(`${kind}.entry.${name}`) ?? worded(`entry.${name}`) ?? name;
}

export function isDuration(name: string): boolean {
  return name.endsWith('Seconds');
}
