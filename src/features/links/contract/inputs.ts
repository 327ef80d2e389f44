import type { Json, JsonObject, JsonSchema, Pointer } from '../../../platform/contract/json.ts';

/** What the owner lets a guest do with one input. */
export type InputAccess =
  | { kind: 'fixed'; value: Json }
  | { kind: 'omitted' }
  | { kind: 'open' }
  | { kind: 'choices'; values: Json[] }
  | { kind: 'range'; min?: number; max?: number }
  | { kind: 'folder'; path: string }
  | { kind: 'hosts'; hosts: string[] }
  | { kind: 'upload'; accept?: string[]; maxBytes?: number }
  | { kind: 'download'; fileName: string };

export interface InputRule {
  label?: string;
  help?: string;
  /** Absent: open, unless the input is sensitive. */
  access?: InputAccess;
}

export type InputRules = Record<Pointer, InputRule>;

/** `extra` marks an object that takes properties which its schema does not declare. */
export type Sensitivity = 'path' | 'url' | 'sql' | 'command' | 'script' | 'credential' | 'extra';

/** One row of the owner's input editor. Parents come before their children. */
export interface InputOutline {
  pointer: Pointer;
  title: string;
  description?: string;
  required: boolean;
  /** Stands alone, with any `$defs` that it needs. */
  schema: JsonSchema;
  sensitivity?: Sensitivity;
  /** What it has with no rule, if that is an upload or a download. */
  usualAccess?: InputAccess;
  /** The kinds of access that suit this input. */
  accepts: InputAccess['kind'][];
}

/** Why a set of rules cannot be shared. */
export interface InputProblem {
  pointer: Pointer;
  code: 'choice_needed' | 'unknown_input' | 'invalid_rule' | 'unsupported_schema';
  message: string;
}

/** The rules that fix these values, by pointer. */
export function rulesFixing(fixed: JsonObject): InputRules {
  return Object.fromEntries(
    Object.entries(fixed).map(([pointer, value]) => [pointer, { access: { kind: 'fixed', value } }]),
  );
}
