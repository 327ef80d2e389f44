import type { FieldError } from '../../../platform/contract/errors.ts';
import { childPointer, type Json, type Pointer } from '../../../platform/contract/json.ts';
import { typeOfValue, typesOf } from '../../../platform/contract/schema/index.ts';
import { fieldErrorsOf, MAX_FIELDS } from './field-errors.ts';
import { schemaOfShapes } from './guest-schema.ts';
import type { Plan, Shape } from './plan.ts';
import { compileValidator, type Validator } from './validator.ts';

/** Checks a guest's input against the guest's own schema, so that no error can speak of anything else. */
export class GuestCheck {
  readonly #validators = new Map<Shape, Validator>();

  /** Does ahead what the first check would, so that its time is not held against the input. A wide schema keeps a backlog. */
  compile({ shapes }: Plan): Validator[] {
    return shapes.map((shape) => this.#validatorOf(shape));
  }

  /** The shape of a value that is known to be valid. */
  shapeOf(plan: Plan, value: Json): Shape {
    const candidates = candidatesFor(plan, value);
    return (candidates.length === 1 ? candidates[0] : candidates.find((shape) => this.#accepts(shape, value))) as Shape;
  }

  /** For a union, the errors of the variant that the guest most likely meant. */
  errorsIn(plan: Plan, value: Json, pointer: Pointer = ''): FieldError[] {
    const candidates = candidatesFor(plan, value);
    if (candidates.some((shape) => this.#accepts(shape, value))) return [];
    const explanations = candidates.map((shape) => this.#explain(shape, value, pointer));
    return explanations.reduce((best, other) => (distance(other) < distance(best) ? other : best));
  }

  #explain(shape: Shape, value: Json, pointer: Pointer): FieldError[] {
    const errors = this.#validatorOf(shape).errorsIn(value);
    const { contents } = shape;
    if (!contents || !errors.some(({ keyword }) => keyword === 'anyOf')) return fieldErrorsOf(errors, pointer);
    const fields = fieldErrorsOf(
      errors.filter(({ instancePath }) => instancePath === ''),
      pointer,
    );
    for (const [key, member] of Object.entries(value as object)) {
      if (fields.length >= MAX_FIELDS) break;
      const plan = contents.named.get(key) ?? contents.rest;
      if (plan?.isShown) fields.push(...this.errorsIn(plan, member, childPointer(pointer, key)));
    }
    return fields;
  }

  #accepts(shape: Shape, value: Json): boolean {
    return this.#validatorOf(shape).accepts(value);
  }

  #validatorOf(shape: Shape): Validator {
    const validator =
      this.#validators.get(shape) ?? compileValidator({ schema: schemaOfShapes([shape]), dialect: '2020-12' });
    this.#validators.set(shape, validator);
    return validator;
  }
}

/** The shapes of the value's type, or all if there are none. */
function candidatesFor({ shapes }: Plan, value: Json): Shape[] {
  if (shapes.length === 1) return shapes;
  const fitting = shapes.filter(({ schema }) => {
    const types = typesOf(schema).map((type) => type.replace('integer', 'number'));
    return types.length === 0 || types.includes(typeOfValue(value));
  });
  return fitting.length > 0 ? fitting : shapes;
}

/** A wrong tag says that another variant was meant. */
function distance(fields: FieldError[]): number {
  const isTag = ({ keyword, params }: FieldError): boolean =>
    keyword === 'const' || (Array.isArray(params?.allowedValues) && params.allowedValues.length === 1);
  return fields.length + MAX_FIELDS * fields.filter(isTag).length;
}
