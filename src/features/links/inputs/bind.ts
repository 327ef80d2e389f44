import {
  childPointer,
  type Json,
  type JsonObject,
  type Pointer,
  pointerKeys,
} from '../../../platform/contract/json.ts';
import { memberOf, valuesOf } from '../../../platform/contract/schema/index.ts';
import { fieldErrorsOf, MAX_FIELDS, notAnInput, refuseFields } from './field-errors.ts';
import type { GuestCheck } from './guest-check.ts';
import { addressWithin } from './hosts.ts';
import { ANY } from './members.ts';
import { type Contents, type Guard, holdsGuard, membersOfAll, type Plan, plansAt, type Shape } from './plan.ts';
import type { BoundInput, FileSlot, SlotUse } from './types.ts';
import type { Validator } from './validator.ts';

/** Puts the owner's values beside a guest's, and applies the guards that a schema cannot express. */
export function bindInput(root: Plan, input: Json, check: GuestCheck, toolValidator: Validator): BoundInput {
  const errors = check.errorsIn(root, input);
  if (errors.length > 0) throw refuseFields(errors);
  const args = {} as { whole: JsonObject };
  const slots: FileSlot[] = [];

  /** Stands in for the file until it is known, so that the tool's schema can check all the rest. */
  function slotAt(pointer: Pointer, use: SlotUse): Json {
    const keys = pointerKeys(pointer);
    const last = keys.pop() as string;
    const fill = (value: Json): void => {
      (keys.reduce<Json | undefined>(memberOf, args.whole) as JsonObject)[last] = value;
    };
    slots.push({ ...use, pointer, fill });
    return `/${slots.length}`;
  }

  function guarded(guard: Guard, value: Json, pointer: Pointer): Json {
    if (guard.kind === 'folder')
      return slotAt(pointer, { kind: 'folder', folder: guard.path, relativePath: String(value) });
    if (guard.kind === 'upload') return slotAt(pointer, { ...guard, ids: [value].flat().map(String) });
    const { hosts, isBareHost } = guard;
    const address = addressWithin(hosts, String(value), isBareHost);
    const message = `must be ${isBareHost ? 'one of' : 'an http or https address at'} ${hosts.join(', ')}`;
    if (!address) errors.push({ pointer, keyword: 'hosts', message, params: { hosts } });
    return address ?? '';
  }

  function bound(plan: Plan, value: Json | undefined, pointer: Pointer): Json {
    const { supply } = plan;
    if (supply) return supply.kind === 'fixed' ? supply.value : slotAt(pointer, supply);
    const shape = value === undefined ? shapeToMake(plan) : check.shapeOf(plan, value);
    const given = value === undefined ? {} : value;
    if (shape.guard) return guarded(shape.guard, given, pointer);
    refuseSmuggledKeys(plan, shape, given, pointer);
    if (typeof given === 'string' && !valuesOf(shape.schema) && couldSmuggle(plan, given)) {
      errors.push({ pointer, keyword: 'not', message: 'must be given as its fields, not as JSON text' });
    }
    return shape.contents ? boundMembers(shape.contents, given as object, pointer) : given;
  }

  function boundMembers({ container, named, rest }: Contents, value: object, pointer: Pointer): Json {
    const members: [string, Json | undefined][] = Object.entries(value);
    for (const [key, plan] of named) {
      if (container === 'object' && plan.ifAbsent === 'make' && !Object.hasOwn(value, key))
        members.push([key, undefined]);
    }
    const entries = members.map(([key, member]) => {
      const plan = (named.get(key) ?? rest) as Plan;
      return [key, isPlainValue(plan) ? (member as Json) : bound(plan, member, childPointer(pointer, key))] as const;
    });
    return container === 'array' ? entries.map(([, member]) => member) : Object.fromEntries(entries);
  }

  args.whole = (isPlainValue(root) ? input : bound(root, input, '')) as JsonObject;
  if (errors.length > 0) throw refuseFields(errors);
  refuseIfToolWould(toolValidator, root, args.whole, slots);
  return { args: args.whole, slots };
}

const plainness = new WeakMap<Plan, boolean>();

/** Whether no rule bears on anything in the value, so that it is passed on as it is. */
function isPlainValue(plan: Plan): boolean {
  if (!plainness.has(plan)) plainness.set(plan, !holdsGuard(plan));
  return plainness.get(plan) as boolean;
}

function shapeToMake({ shapes }: Plan): Shape {
  return shapes.find(({ contents }) => contents?.container === 'object' && contents.required.length === 0) as Shape;
}

/**
 * Where undeclared properties are open, they must not carry a guarded input: not under its own name, by way of another
 * variant, nor in other capitals, which some tools ignore.
 */
function refuseSmuggledKeys(plan: Plan, { schema, contents }: Shape, value: Json, pointer: Pointer): void {
  if (typeof value !== 'object' || value === null || valuesOf(schema) || contents?.container === 'array') return;
  const undeclared = Object.keys(value).filter((key) => !contents?.named.get(key)?.isShown);
  if (undeclared.length === 0) return;
  const fold = (key: string): string => key.toUpperCase().toLowerCase();
  const guarded = new Set(
    membersOfAll(plan.variants)
      .filter(([, member]) => holdsGuard(member))
      .map(([key]) => fold(key)),
  );
  const smuggled = undeclared.filter(
    (key) => contents?.named.has(key) || guarded.has(Array.isArray(value) ? ANY : fold(key)),
  );
  if (smuggled.length > 0) throw refuseFields(smuggled.map((key) => notAnInput(childPointer(pointer, key))));
}

/** Many tools that take an object or text read the text as the object's JSON, which no rule would have seen. */
function couldSmuggle(plan: Plan, text: string): boolean {
  return /^\s*[[{]/.test(text) && plan.variants.some(({ contents }) => contents) && holdsGuard(plan);
}

/** Conditions between inputs (`if`, `oneOf`, `not`) are in the tool's schema alone. */
function refuseIfToolWould(validator: Validator, root: Plan, args: Json, slots: FileSlot[]): void {
  const fields = fieldErrorsOf(validator.errorsIn(args));
  // The fault may lie with a stand-in. The tool will check the real path itself.
  const standIns = new Set(slots.map(({ pointer }) => pointer));
  if (fields.length === 0 || fields.some(({ pointer }) => standIns.has(pointer))) return;
  // The tool's own words for a guarded input could name what the guest may not know.
  const told = fields.slice(0, MAX_FIELDS).filter(({ pointer }) => {
    const plans = plansAt(root, pointer);
    return plans.length > 0 && plans.every((plan) => plan.isShown && !holdsGuard(plan));
  });
  const clash = { pointer: '', keyword: 'not', message: 'has values that the tool does not take together' };
  throw refuseFields(told.length > 0 ? told : [clash]);
}
