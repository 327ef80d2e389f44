import { signal } from '@preact/signals';
import { controls } from '../model/controls.ts';
import { Field, Reading } from '../model/field.ts';

/** A form with no page, and what it reads as. */
export function formModel(schema, start = {}, locale = 'en') {
  const context = { root: schema, controls, locales: () => [locale], uploadsInFlight: signal(0), fileLists: new Set() };
  return readModel(new Field(context, schema, start));
}

export function readModel(root) {
  const reading = new Reading();
  const value = root.read('', reading);
  const faults = reading.faults.map(({ pointer, keyword }) => `${pointer} ${keyword}`);
  return { root, value, faults, fields: reading.fields };
}
