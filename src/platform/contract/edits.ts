import { Refusal } from './errors.ts';
import type { Json, JsonObject } from './json.ts';
import { sameJson } from './schema/keywords.ts';

/** A grant or setting as its separately editable parts, by name. One that is not set is `null` or absent. */
export type Parts = Record<string, Json | undefined>;

/** An owner's request that changes some parts. */
export interface Edit {
  /** Those parts as the sender last saw them. If one has changed since, nothing is saved. */
  seen?: Parts;
}

/** Compares two parts as JSON, in which a missing one equals `null`. */
export function isSamePart(one: Json | undefined, other: Json | undefined): boolean {
  // Members that are `undefined` do not count.
  return sameJson(...(JSON.parse(JSON.stringify([one, other])) as [Json, Json]));
}

/** Throws a conflict if a part is no longer as the sender saw it. Call it in the same turn as the write. */
export function refuseIfMoved(seen: Parts | undefined, now: Parts): void {
  const present = new Map(Object.entries(now));
  const names = Object.keys(seen ?? {}).filter((name) => !isSamePart(seen?.[name], present.get(name)));
  if (names.length === 0) return;
  const moved = Object.fromEntries(names.map((name) => [name, present.get(name) ?? null]));
  const message = `Nothing was saved, as this has changed since you saw it: ${names.join(', ')}.`;
  throw new Refusal('conflict', message, { data: { moved } });
}

/** If an edit was refused because parts have changed, their present values. */
export function movedIn(error: unknown): JsonObject | undefined {
  return error instanceof Refusal ? (error.details.data?.moved as JsonObject | undefined) : undefined;
}
