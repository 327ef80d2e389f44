import { type Json, type JsonSchema, type Pointer, pointerKeys } from '../../../platform/contract/json.ts';
import type { UploadTerms } from '../../../platform/contract/tool-data.ts';
import type { InputAccess, InputProblem, InputRule } from '../contract/inputs.ts';
import { ANY } from './members.ts';
import type { Delivery } from './types.ts';

/** What happens to one input under a link's rules. A recursive schema gives a cycle. */
export interface Plan {
  /** Its title, description and default, as the tool gives them. */
  notes: JsonSchema;
  rule?: InputRule;
  /** The shapes that its value may take. */
  shapes: Shape[];
  /** Those, and the ones that the rules shut out. */
  variants: Shape[];
  isShown: boolean;
  ifAbsent: IfAbsent;
  /** What the tool gets in place of a guest's value. */
  supply?: Supply;
  /** Whether a rule or a default keeps the guest from some value of this very input. */
  isGuarded: boolean;
  /** What stops the share if this input is required. Pointers are relative to the input. */
  obstacles: Obstacle[];
}

/**
 * What happens when a guest leaves an input out. Doing so must not shake off a rule: an object that holds a fixed value
 * is made anyway, and one that cannot be made without the guest is demanded.
 */
export type IfAbsent = 'nothing' | 'make' | 'demand';

export type Obstacle = Omit<InputProblem, 'message'> & { says: string };

export type Supply = { kind: 'fixed'; value: Json } | { kind: 'download'; fileName: string; isFolder: boolean };

export type Guard =
  | Extract<InputAccess, { kind: 'folder' }>
  | { kind: 'hosts'; hosts: string[]; isBareHost: boolean }
  | { kind: 'upload'; terms: UploadTerms; delivery: Delivery; asJsonList: boolean };

/** One variant of an input. */
export interface Shape {
  /** The variant's own title and description. */
  notes: JsonSchema;
  /** The constraints that concern no member. */
  schema: JsonSchema;
  guard?: Guard;
  /** Shared by every place that has the same members under the same rules. */
  contents?: Contents;
  /** It is a deeper level of a container round it, with no rules but that one's. */
  repeats?: boolean;
}

export interface Contents {
  container: 'object' | 'array';
  named: Map<string, Plan>;
  rest?: Plan;
  /** What the guest must give. */
  required: string[];
  ifAbsent: IfAbsent;
  /** It has members, but none for the guest. */
  isBare?: boolean;
  holdsFixed?: boolean;
  obstacles: Obstacle[];
}

/** Whether this input, or any within it, is guarded. */
export function holdsGuard(plan: Plan, seen = new Set<Plan>()): boolean {
  if (seen.has(plan)) return false;
  seen.add(plan);
  return plan.isGuarded || membersOfAll(plan.shapes).some(([, member]) => holdsGuard(member, seen));
}

export function membersOfAll(shapes: Shape[]): [string, Plan][] {
  return shapes.flatMap(({ contents }) => {
    const named = [...(contents?.named ?? [])];
    return contents?.rest ? [...named, [ANY, contents.rest] as [string, Plan]] : named;
  });
}

/** An input's plan in each variant that has it. The pointer may have real list indexes. */
export function plansAt(root: Plan, pointer: Pointer): Plan[] {
  return pointerKeys(pointer).reduce(
    (plans, key) => [
      ...new Set(
        plans.flatMap(({ shapes }) =>
          shapes.flatMap(({ contents }) => contents?.named.get(key) ?? contents?.rest ?? []),
        ),
      ),
    ],
    [root],
  );
}
