import type { Json, JsonObject, JsonSchema, Pointer } from '../../../platform/contract/json.ts';
import type { UploadTerms } from '../../../platform/contract/tool-data.ts';
import type { InputProblem } from '../contract/inputs.ts';

/** The name and description help to tell what an undescribed input is for. */
export interface ToolInputs {
  name: string;
  description: string;
  inputSchema: JsonSchema;
}

/** A tool's schema under one link's rules. */
export interface CompiledInputs {
  /** Holds no fixed value, no withheld input and nothing that names the server. */
  guestSchema: JsonSchema;
  /** Any problem stops the link from being made or run. */
  problems: InputProblem[];
  /** Compiles a wide schema's checks in slices, which the first `bind` would otherwise do at once. */
  prepare(): Promise<void>;
  /** Throws an `invalid_input` refusal with its fields. The input's depth is already bounded. */
  bind(input: unknown): BoundInput;
  /** What the input takes, if it takes files. The pointer may have real list indexes, or end at a list of files. */
  uploadTermsAt(pointer: Pointer): UploadTerms | undefined;
  /** The credentials and paths among the fixed values. Looks at the disk. */
  fixedSecrets(): FixedSecrets;
}

/** What a link's fixed values hold that its guests must not read. */
export interface FixedSecrets {
  credentials: string[];
  paths: string[];
}

export interface BoundInput {
  /** What the tool receives: the guest's values and the fixed ones. Not final until every slot is filled. */
  args: JsonObject;
  slots: FileSlot[];
}

/** How a tool takes a file. */
export type Delivery = 'path' | 'base64' | 'data-uri';

export type SlotUse =
  | { kind: 'folder'; folder: string; relativePath: string }
  /** With `asJsonList`, the tool takes all the paths as JSON in one string. */
  | { kind: 'upload'; ids: string[]; terms: UploadTerms; delivery: Delivery; asJsonList: boolean }
  | { kind: 'download'; fileName: string; isFolder: boolean };

/** A place in `args` whose value depends on the disk. */
export type FileSlot = SlotUse & { pointer: Pointer; fill(value: Json): void };
