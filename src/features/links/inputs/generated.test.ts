import fc from 'fast-check';
import { expect, test } from 'vitest';
import { childPointer } from '../../../platform/contract/json.ts';
import { compileInputs, sensitiveInputs } from './index.ts';

const text = { type: 'string' };
const leaf = { type: 'object', properties: { note: text, api_key: text, tenant: text } };

/** Each way to nest one input in another: its schema, its key in a pointer, and a value that holds `inner`. */
const nestings = fc.oneof(
  fc.constantFrom('a', 'a/b', '~', 'constructor').map((key) => ({
    schema: (inner) => ({ type: 'object', properties: { [key]: inner } }),
    key,
    value: (inner) => ({ [key]: inner }),
  })),
  fc.constantFrom(
    { schema: (inner) => ({ type: 'array', items: inner }), key: '*', value: (inner) => [inner, inner] },
    { schema: (inner) => ({ type: 'array', prefixItems: [inner], items: false }), key: '0', value: (inner) => [inner] },
    {
      schema: (inner) => ({ type: 'object', additionalProperties: inner }),
      key: '*',
      value: (inner) => ({ any: inner }),
    },
    { schema: (inner) => ({ anyOf: [{ type: 'null' }, inner] }) },
    { schema: (inner) => ({ oneOf: [{ type: 'boolean' }, inner] }) },
    { schema: (inner) => ({ allOf: [inner, { title: 'T' }] }) },
    { schema: (inner, $defs) => ({ $ref: `#/$defs/${$defs.push(inner) - 1}` }) },
  ),
);

test('however an input is nested, a fixed value arrives unseen and a credential is withheld', () => {
  const property = fc.property(fc.array(nestings, { maxLength: 6 }), (path) => {
    const definitions = [];
    const top = path.reduceRight((inner, { schema }) => schema(inner, definitions), leaf);
    const tool = { name: '', description: '', inputSchema: { properties: { top }, $defs: { ...definitions } } };
    const pointer = path.reduce((at, { key }) => (key ? childPointer(at, key) : at), '/top');
    const holding = (inner) => ({ top: path.reduceRight((held, { value }) => value?.(held) ?? held, inner) });

    expect(sensitiveInputs(tool)).toEqual([`${pointer}/api_key`]);
    const inputs = compileInputs(tool, { [`${pointer}/tenant`]: { access: { kind: 'fixed', value: 'ours' } } });
    expect(inputs.problems).toEqual([]);
    expect(JSON.stringify(inputs.guestSchema)).not.toMatch(/tenant|ours|api_key/);
    expect(inputs.bind(holding({ note: 'n' })).args).toEqual(holding({ note: 'n', tenant: 'ours' }));
    for (const key of ['tenant', 'api_key'])
      expect(() => inputs.bind(holding({ [key]: 'x' }))).toThrow('is not an input');
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
