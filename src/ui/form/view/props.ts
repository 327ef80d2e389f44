import type { Field } from '../model/field.ts';

/** What ties an input to its label, help and error. */
export interface InputAttributes {
  id: string;
  'aria-describedby'?: string;
  'aria-invalid'?: boolean;
  'aria-required'?: boolean;
}

export interface ControlProps<Kind> {
  field: Field;
  control: Kind;
  label: string;
  input: InputAttributes;
}
