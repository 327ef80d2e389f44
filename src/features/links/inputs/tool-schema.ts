import type { FieldError } from '../../../platform/contract/errors.ts';
import type { Json, JsonSchema } from '../../../platform/contract/json.ts';
import { atOnce, inSlices } from '../../../platform/system/slices.ts';
import { deadlineFor } from './deadline.ts';
import { type Dialected, modernise } from './dialect.ts';
import { fieldErrorsOf } from './field-errors.ts';
import { standAlone } from './subschemas.ts';
import { type InputNode, readTree } from './tree.ts';
import type { ToolInputs } from './types.ts';
import { compileValidator, type Validator } from './validator.ts';

/** All that can be worked out from a tool's schema alone, which its links share. Validators compile on first use. */
export class ToolSchema {
  readonly root: JsonSchema;
  #tree: InputNode | undefined;
  readonly #dialect: Dialected['dialect'];
  readonly #validators = new Map<string, Validator>();

  constructor(readonly tool: ToolInputs) {
    ({ schema: this.root, dialect: this.#dialect } = modernise({ ...tool.inputSchema, type: 'object' }));
  }

  /** Throws if the schema is too large or too deep to read. */
  get tree(): InputNode {
    this.#tree ??= atOnce(readTree(this.root, this.tool));
    return this.#tree;
  }

  /** Reads `tree` ahead, in slices. */
  async prepareTree(): Promise<void> {
    const tree = this.#tree ?? (await inSlices(readTree(this.root, this.tool)));
    this.#tree ??= tree;
  }

  /** What is wrong with a value of the owner's for a part of the schema. */
  errorsIn(part: Json, value: Json): FieldError[] {
    const validator = this.validatorOf(part);
    return fieldErrorsOf(deadlineFor(part)(() => validator.errorsIn(value)));
  }

  /** Throws if the part is malformed. */
  validatorOf(part: Json): Validator {
    const key = JSON.stringify(part);
    const validator =
      this.#validators.get(key) ?? compileValidator({ schema: standAlone(part, this.root), dialect: this.#dialect });
    this.#validators.set(key, validator);
    return validator;
  }
}
