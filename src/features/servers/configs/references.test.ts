import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replaceReferences } from './references.ts';

const spellings = {
  editor: (name) => `\${env:${name}}`,
  braces: (name) => `\${${name}:-other}`,
  gemini: (name) => `$${name}/`,
  opencode: (name) => `{env:${name}}`,
};
const syntax = fc.constantFrom(...Object.keys(spellings));
const unit = fc.constantFrom(...'{}$:-%A_ /&', 'env:', 'file:', 'input:', '${', '$&', 'userHome');
const awkward = fc.string({ unit, maxLength: 12 });

test('any text is cut into references and the rest, with nothing lost', () => {
  const property = fc.property(awkward, syntax, (text, known) => {
    const rebuilt = replaceReferences(text, known, (reference) => {
      expect(reference.text).toContain(reference.name);
      return reference.text;
    });
    expect(rebuilt).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('each reference is replaced by its value, whatever that holds', () => {
  const property = fc.property(fc.array(awkward), syntax, (values, known) => {
    const text = values.map((_, index) => spellings[known](`V${index}`)).join(' ');
    const filled = replaceReferences(text, known, ({ name }) => values[name.slice(1)]);
    expect(filled).toBe(values.map((value) => (known === 'gemini' ? `${value}/` : value)).join(' '));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
