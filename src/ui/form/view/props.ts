import type { ComponentType } from 'preact';
import type { Field } from '../model/field.ts';

/** What ties an input to its label, help and error. */
export interface InputAttributes {
  id: string;
  'aria-describedby'?: string;
  'aria-invalid'?: boolean;
  'aria-required'?: boolean;
}

export interface FieldProps {
  field: Field;
  label?: string;
  /** The label is for screen readers only. */
  bare?: boolean;
  /** Under "more options", where "optional" goes without saying. */
  folded?: boolean;
}

export interface ControlProps<Kind> {
  field: Field;
  control: Kind;
  label: string;
  input: InputAttributes;
  /** Shows a field within this control. */
  FieldView: ComponentType<FieldProps>;
}
