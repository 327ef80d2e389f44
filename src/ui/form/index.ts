export { createForm, type Form, type FormOptions } from './form.ts';
export type { Uploader } from './model/field.ts';
export { FormFields } from './view/form-fields.tsx';
