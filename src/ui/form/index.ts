export { createForm, type Form, type FormOptions } from './form.ts';
export type { Uploader } from './model/control.ts';
export { FormFields } from './view/form-fields.tsx';
