import type { ErrorObject, Options, ValidateFunction } from 'ajv';
import type Ajv from 'ajv/dist/core.js';
import type { JsonSchema } from '../../../platform/contract/json.ts';
import { isMultipleOf } from '../../../platform/contract/schema/index.ts';
import { canonicalJson } from '../../../platform/system/keys.ts';
import { atOnce, Backlog, type Steps } from '../../../platform/system/slices.ts';
import type { Dialected } from './dialect.ts';
import { partSizes, partsOf } from './parts.ts';

// Admitting a run is synchronous, so these cannot be `import()`ed. The build bundles them, to be run on first use.
const ajv2019 = (): typeof import('ajv/dist/2019.js') => require('ajv/dist/2019.js');
const ajv2020 = (): typeof import('ajv/dist/2020.js') => require('ajv/dist/2020.js');
const ajvFormats = (): typeof import('ajv-formats/dist/formats.js') => require('ajv-formats/dist/formats.js');
const re2 = (): typeof import('re2js') => require('re2js');

/** Listing every error takes memory for each, so a larger input is told only its first. */
const MAX_VALUES_EXPLAINED = 5000;

type Pattern = { test(text: string): boolean; toString(): string };

export interface Validator {
  accepts(value: unknown): boolean;
  /** Empty if the value is valid. */
  errorsIn(value: unknown): ErrorObject[];
  /** For a wide schema, which compiles in slices if this is finished ahead, and otherwise at its first check. */
  backlog?: Backlog;
}

/** Throws if the schema is malformed. Of a wide one, its backlog throws that. */
export function compileValidator({ schema, dialect }: Dialected, sizes = partSizes): Validator {
  const parts = partsOf(schema, sizes);
  const patterns = new Map<string, Pattern>();
  let firstError: ValidateFunction;
  let allErrors: ValidateFunction | undefined;
  const compile = (listsAll: boolean): Steps<ValidateFunction> =>
    compileParts(createAjv({ schema, dialect }, listsAll, patterns), parts, schema);

  const backlog = new Backlog();
  backlog.add(
    (function* () {
      firstError = yield* compile(false);
      if (parts) allErrors = yield* compile(true);
    })(),
  );
  if (!parts) backlog.finishNow();

  function accepts(value: unknown): boolean {
    backlog.finishNow();
    return firstError(value);
  }

  return {
    accepts,
    errorsIn(value) {
      if (accepts(value)) return [];
      if (countValues(value) > MAX_VALUES_EXPLAINED) return firstError.errors ?? [];
      allErrors ??= atOnce(compile(true));
      allErrors(value);
      return allErrors.errors ?? [];
    },
    ...(parts && { backlog }),
  };
}

function* compileParts(
  ajv: Ajv,
  parts: [string, JsonSchema][] | undefined,
  whole: JsonSchema,
): Steps<ValidateFunction> {
  if (!parts) return ajv.compile(whole);
  for (const [name, part] of parts) yield void ajv.addSchema(part, name);
  let compiled: ValidateFunction | undefined;
  for (const [name] of parts) {
    compiled = ajv.getSchema(name);
    // V8 compiles a function only at its first call.
    compiled?.({});
    yield;
  }
  return compiled as ValidateFunction;
}

/** Each schema has an Ajv of its own, which is freed with it. Without meta-schemas, one costs little. */
function createAjv({ schema, dialect }: Dialected, allErrors: boolean, patterns: Map<string, Pattern>): Ajv {
  const regExp = (text: string): Pattern =>
    patterns.get(text) ?? (patterns.set(text, compilePattern(text)).get(text) as Pattern);
  const options: Options = {
    allErrors,
    strict: false,
    strictNumbers: true,
    meta: false,
    validateSchema: false,
    logger: false,
    ownProperties: true,
    inlineRefs: false,
    formats: ajvFormats().fullFormats,
    code: { optimize: false, regExp: Object.assign(regExp, { code: 'compilePattern' }) },
  };
  const ajv = new (dialect === '2020-12' ? ajv2020().Ajv2020 : ajv2019().Ajv2019)(options);
  // Keeping track of evaluated properties takes time with the square of their number.
  ajv.opts.unevaluated = JSON.stringify(schema).includes('"unevaluated');
  // Ajv's own compares every pair of objects.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error: { message: 'must not have the same item twice' },
    validate: (isUnique: boolean, items: unknown[]) =>
      !isUnique || new Set(items.map((item) => canonicalJson(item))).size === items.length,
  });
  // Ajv's own divides in binary.
  const { _ } = ajv2020();
  ajv.removeKeyword('multipleOf').addKeyword({
    keyword: 'multipleOf',
    type: 'number',
    schemaType: 'number',
    errors: false,
    error: {
      message: ({ schema: step }) => `must be multiple of ${step}`,
      params: ({ schemaCode }) => _`{multipleOf: ${schemaCode}}`,
    },
    validate: (step: number, value: number) => isMultipleOf(value, step),
  });
  return ajv;
}

/** RE2 takes linear time. What it cannot express (lookaround, backreferences) is left to V8 and the deadline. */
function compilePattern(pattern: string): Pattern {
  const { RE2JS } = re2();
  try {
    const linear = RE2JS.compile(RE2JS.translateRegExp(pattern));
    // Ajv tells patterns apart by their text.
    return { test: (text) => linear.test(text), toString: () => pattern };
  } catch {
    // Under the `u` flag a needless escape, such as `\-`, is an error.
    return new RegExp(pattern, /\\[pP]\{|\\u\{/.test(pattern) ? 'u' : '');
  }
}

function countValues(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce((count: number, child) => count + countValues(child), 1);
}
