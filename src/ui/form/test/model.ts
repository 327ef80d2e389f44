import { signal } from '@preact/signals';
import { Reading } from '../model/control.ts';
import { Field } from '../model/field.ts';

/** A form with no page, and what it reads as. */
export function formModel(schema, start = {}, locale = 'en') {
  const context = { root: schema, locales: () => [locale], uploadsInFlight: signal(0), fileLists: new Set() };
  return readModel(new Field(context, schema, start));
}

export function readModel(root) {
  const reading = new Reading();
  const value = root.read('', reading);
  const faults = reading.faults.map(({ pointer, keyword }) => `${pointer} ${keyword}`);
  return { root, value, faults, fields: reading.fields };
}
