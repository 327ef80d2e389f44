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

/**
 * Marks a string in a guest's schema as the id of an uploaded file. Its value is `UploadTerms`.
 * A list of such strings takes several files, in order.
 */
export const uploadKeyword = 'x-sharelet-upload';

export type UploadTerms = {
  /** As for a file input's `accept`: media types or extensions. */
  accept?: string[];
  maxBytes: number;
};

export interface Upload {
  id: string;
  name: string;
  bytes: number;
}

const MiB = 1024 * 1024;

/** `docs/inputs.md` and `docs/files.md` list these for users. */
export const inputLimits = {
  /** Checking one input against its schema. */
  checkSeconds: 1,
  /** How long a link then takes no input. */
  restSeconds: 10,
  fileBytes: 50 * MiB,
  /** A file that reaches the tool as base64, which makes it a third larger and is held in memory. */
  inlineFileBytes: 7 * MiB,
  /** The most that an owner can allow for one file. */
  largestFileBytes: 1024 * MiB,
  /** Uploads, downloads and paths within a folder, together. */
  pathsPerRun: 200,
  /** All the base64 files of one run. */
  inlineBytesPerRun: 32 * MiB,
} as const;

/** `docs/files.md` lists these for users. */
export const fileLimits = {
  /** Uploads that are arriving, waiting for a run or in use by one. */
  uploadsPerLink: 200,
  uploadBytesPerLink: 1024 * MiB,
  uploadBytesInAll: 4096 * MiB,
  arrivingPerLink: 64,
  /** An upload must bring this many bytes in each stretch of this many seconds. */
  paceBytes: 32 * 1024,
  paceSeconds: 30,
  unclaimedSeconds: 30 * 60,

  downloadsPerRun: 200,
  /** Older downloads make room for newer ones. One run's must fit its link's share. */
  downloadBytesPerLink: 1024 * MiB,
  downloadBytesInAll: 4096 * MiB,
};

export type FileLimits = typeof fileLimits;

/** The rules that fix these values, by pointer. */
export function rulesFixing(fixed: JsonObject): InputRules {
  return Object.fromEntries(
    Object.entries(fixed).map(([pointer, value]) => [pointer, { access: { kind: 'fixed', value } }]),
  );
}
