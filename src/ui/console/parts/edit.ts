import { useRef } from 'preact/hooks';
import { isSamePart, movedIn, type Parts } from '../../../platform/contract/edits.ts';
import type { Json } from '../../../platform/contract/json.ts';
import { formatNumber } from '../../format.ts';
import { t } from '../text.ts';

/** A part that was changed elsewhere, in the owner's words. */
export interface MovedPart {
  label: string;
  now: string;
}

/** `ActionError` lists the parts, after which the owner has seen them. */
export class EditConflict extends Error {
  constructor(readonly parts: MovedPart[]) {
    super('An edit met a newer change.');
  }
}

interface EditOptions {
  /** What the service has, as far as this page knows. */
  saved: Parts;
  /** For a form that follows `saved` until something is typed. Any other shows what was saved when it opened. */
  isUntouched?: boolean;
  describe(name: string, now: Json): MovedPart;
  /** Whether a change to the first part would override the second too. */
  overrides?(changed: string, other: string): boolean;
}

type Send<T> = (changed: Parts, seen: Parts) => Promise<T>;

/**
 * Saves a form without undoing what it has not shown. Only the parts that differ from what the owner saw are sent. If
 * one was changed elsewhere meanwhile, an `EditConflict` shows its new value, and saving once more replaces that.
 */
export function useEdit({
  saved,
  isUntouched,
  describe,
  overrides,
}: EditOptions): <T>(wanted: Parts, send: Send<T>) => Promise<T> {
  const shown = useRef(saved);
  if (isUntouched) shown.current = saved;
  return async (wanted, send) => {
    const changed = Object.entries(wanted).filter(
      ([name, value]) => value !== undefined && !isSamePart(value, shown.current[name]),
    );
    const atStake = Object.keys(shown.current).filter((other) =>
      changed.some(([name]) => name === other || overrides?.(name, other)),
    );
    try {
      return await send(
        Object.fromEntries(changed),
        Object.fromEntries(atStake.map((name) => [name, shown.current[name] ?? null])),
      );
    } catch (error) {
      const moved = movedIn(error);
      if (!moved) throw error;
      shown.current = { ...shown.current, ...moved };
      throw new EditConflict(Object.entries(moved).map(([name, now]) => describe(name, now)));
    }
  };
}

/** A plain value, for `describe`. */
export function valueText(value: Json): string {
  if (typeof value === 'boolean') return t(value ? 'moved.on' : 'moved.off');
  if (typeof value === 'number') return formatNumber(value);
  const text =
    typeof value === 'object'
      ? Object.values(value ?? [])
          .map(valueText)
          .join(', ')
      : value;
  return text || t('moved.none');
}
