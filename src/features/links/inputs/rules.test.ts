import { describe, expect, test } from 'vitest';
import { uploadKeyword } from '../../../platform/contract/tool-data.ts';
import { compileInputs, outlineInputs, sensitiveInputs } from './index.ts';

const text = { type: 'string' };
const whole = { type: 'integer' };
const object = (properties, required = [], more = {}) => ({ type: 'object', properties, required, ...more });
const list = (items) => ({ type: 'array', items });
const toolOf = (inputSchema) => ({ name: 'tool', description: '', inputSchema });
const fixed = (value) => ({ kind: 'fixed', value });
const open = { kind: 'open' };

function under(schema, accesses = {}) {
  const rules = Object.fromEntries(Object.entries(accesses).map(([pointer, access]) => [pointer, { access }]));
  const inputs = compileInputs(toolOf(schema), rules);
  function refused(input) {
    try {
      inputs.bind(input);
    } catch ({ details }) {
      return details.fields.map(({ pointer, keyword }) => `${pointer} ${keyword}`);
    }
  }
  return { ...inputs, args: (input) => inputs.bind(input).args, refused, shown: JSON.stringify(inputs.guestSchema) };
}

describe('a fixed value', () => {
  test('reaches the tool at any depth, and is neither shown nor taken', () => {
    const schema = object(
      { rows: list(object({ owner: text, size: whole }, ['owner'])), options: object({ region: text, loud: text }) },
      [],
      { title: 'AcmeArguments', $id: 'https://acme.example/tool', 'x-server': 'acme' },
    );
    schema.properties.options.default = { region: 'north' };
    const link = under(schema, { '/rows/*/owner': fixed('ada'), '/options/region': fixed('north') });
    expect(link.args({ rows: [{ size: 1 }, {}] })).toEqual({
      rows: [{ size: 1, owner: 'ada' }, { owner: 'ada' }],
      options: { region: 'north' },
    });
    expect(link.shown).not.toMatch(/owner|ada|region|north|acme/i);
    expect(link.refused({ rows: [{ owner: 'ada' }] })).toEqual(['/rows/0/owner additionalProperties']);
  });

  test('cannot be shaken off by null, another variant, JSON text, other capitals or leaving its holder out', () => {
    const parent = {
      anyOf: [object({ page: text, note: text }, ['note']), object({ space: text }), text, { type: 'null' }],
    };
    const link = under(object({ parent }), { '/parent/page': fixed('p1') });
    for (const input of [{}, { parent: null }, { parent: { space: 's' } }, { parent: '{"page":"p2"}' }]) {
      expect(link.refused(input)).toBeDefined();
    }
    expect(link.args({ parent: { note: 'n' } })).toEqual({ parent: { note: 'n', page: 'p1' } });

    const loose = under(object({ mode: text }, [], { additionalProperties: true }), {
      '': open,
      '/mode': fixed('safe'),
    });
    expect(loose.args({ other: 1 })).toEqual({ other: 1, mode: 'safe' });
    for (const key of ['mode', 'MODE']) expect(loose.refused({ [key]: 'x' })).toEqual([`/${key} additionalProperties`]);
  });

  test('belongs to its own place, though a definition is used in two', () => {
    const point = { $ref: '#/$defs/AcmePoint' };
    const link = under(object({ a: point, b: point }, [], { $defs: { AcmePoint: object({ x: whole, y: whole }) } }), {
      '/a/x': fixed(1),
    });
    expect(link.args({ a: { y: 2 }, b: { x: 3 } })).toEqual({ a: { x: 1, y: 2 }, b: { x: 3 } });
    expect(link.shown).not.toContain('Acme');
  });

  test('picks the variant whose tag it is', () => {
    const way = (tag, key) => object({ kind: { const: tag }, [key]: text }, ['kind', key]);
    const link = under(object({ by: { oneOf: [way('mail', 'to'), way('sms', 'phone')] } }), {
      '/by/kind': fixed('sms'),
    });
    expect(link.args({ by: { phone: '1' } })).toEqual({ by: { kind: 'sms', phone: '1' } });
    expect(link.shown).not.toMatch(/mail|sms|"to"/);
  });

  test("stays out of the errors of the tool's own conditions", () => {
    const condition = JSON.parse(
      '{"if": {"properties": {"size": {"minimum": 5}}}, "then": {"properties": {"plan": {"const": "gold"}}}}',
    );
    const link = under(object({ plan: text, size: whole }, [], condition), { '/plan': fixed('free') });
    expect(link.args({ size: 4 })).toEqual({ size: 4, plan: 'free' });
    expect(link.refused({ size: 5 })).toEqual([' not']);
  });
});

describe('a recursive input', () => {
  const node = { $ref: '#/$defs/node' };
  const tree = object({ top: node }, ['top'], {
    $defs: { node: object({ tag: text, url: text, next: node, kids: list(node) }, [], { additionalProperties: true }) },
  });

  test('is under the same rules at every level, and grows no level by itself', () => {
    const link = under(tree, { '/top/tag': fixed('t'), '/top': open });
    expect(link.args({})).toEqual({ top: { tag: 't' } });
    expect(link.args({ top: { kids: [{ next: {} }] } })).toEqual({
      top: { tag: 't', kids: [{ tag: 't', next: { tag: 't' } }] },
    });
    expect(link.refused({ top: { next: { next: { next: { url: 'x' } } } } })).toEqual([
      '/top/next/next/next/url additionalProperties',
    ]);
  });

  test('takes a rule of its own at a deeper level', () => {
    const link = under(tree, { '/top/tag': fixed('outer'), '/top/kids/*/tag': fixed('inner') });
    expect(link.args({ top: { kids: [{}] } })).toEqual({ top: { tag: 'outer', kids: [{ tag: 'inner' }] } });
  });

  test('is outlined once', () => {
    expect(outlineInputs(toolOf(tree)).map(({ pointer }) => pointer)).toEqual(
      ['', '/tag', '/url', '/next', '/kids', '/kids/*'].map((rest) => `/top${rest}`),
    );
  });

  test('may be one of many definitions that all refer to each other', () => {
    const names = Array.from({ length: 30 }, (_, index) => `d${index}`);
    const refs = Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }]));
    const $defs = Object.fromEntries(names.map((name) => [name, object({ ...refs, [`${name}_path`]: text })]));
    const link = under(object(refs, [], { $defs }), { '/d1/d1_path': open });
    expect(link.args({ d1: { d1_path: 'a', d2: {} } })).toEqual({ d1: { d1_path: 'a', d2: {} } });
    expect(link.refused({ d3: { d4: { d5: { d5_path: 'a' } } } })).toHaveLength(1);
  });
});

describe('narrowing', () => {
  test('keeps to a range or a list, and demands a value where the default lies outside', () => {
    const schema = object({
      limit: { ...whole, maximum: 50, default: 20 },
      size: { ...text, default: 'S' },
      marks: list(whole),
    });
    const link = under(schema, {
      '/limit': { kind: 'range', min: 1, max: 10 },
      '/size': { kind: 'choices', values: ['S', 'M'] },
      '/marks/*': { kind: 'range', max: 3 },
    });
    expect(link.guestSchema.properties.limit).toEqual({ type: 'integer', minimum: 1, maximum: 10 });
    expect(link.refused({})).toEqual(['/limit required']);
    expect(link.refused({ limit: 11, size: 'L', marks: [3, 4] })).toEqual([
      '/limit maximum',
      '/size enum',
      '/marks/1 maximum',
    ]);
    expect(link.args({ limit: 10 })).toEqual({ limit: 10 });
  });

  test('reaches the values of a map', () => {
    const link = under(object({ stock: { additionalProperties: object({ shop: text, count: whole }) } }), {
      '/stock/*/shop': fixed('one'),
    });
    expect(link.args({ stock: { pens: { count: 2 } } })).toEqual({ stock: { pens: { count: 2, shop: 'one' } } });
  });

  const hosts = {
    kind: 'hosts',
    hosts: ['Example.com', '*.docs.example', 'https://shop.example:8443/', 'bücher.example'],
  };
  const site = under(object({ url: { ...text, format: 'uri' }, host: text }), { '/url': hosts, '/host': hosts });
  test.each([
    [' https://EXAMPLE.com/a b?c ', 'https://example.com/a%20b?c'],
    ['http://a.docs.example', 'http://a.docs.example/'],
    ['https://shop.example:8443/x', 'https://shop.example:8443/x'],
    ['https://bücher.example/', 'https://xn--bcher-kva.example/'],
    ['https://example.com\\@other.example/', 'https://example.com/@other.example/'],
  ])('lets %s through to a listed host', (url, sent) => expect(site.args({ url })).toEqual({ url: sent }));

  test.each([
    'https://example.com.other.example/',
    'https://example.com@other.example/',
    'https://notdocs.example/',
    'https://example.com:8080/',
    'file://example.com/notes',
    'example.com',
  ])('refuses %s', (url) => expect(site.refused({ url })).toEqual(['/url hosts']));

  test('takes a bare host where the tool does', () => {
    expect(site.args({ host: 'Example.com' })).toEqual({ host: 'example.com' });
    expect(site.refused({ host: 'example.com/x' })).toEqual(['/host hosts']);
  });

  test('shows labels', () => {
    const { guestSchema } = compileInputs(toolOf(object({ q: { ...text, description: 'For models' } })), {
      '/q': { label: 'Question', help: 'For people' },
    });
    expect(guestSchema.properties.q).toEqual({ type: 'string', title: 'Question', description: 'For people' });
  });
});

describe('a sensitive input', () => {
  test('is left out if optional, with a holder or variant that cannot do without it', () => {
    const step = (tag, key) => object({ type: { const: tag }, [key]: text }, ['type', key]);
    const link = under(
      object({
        path: text,
        proxy: object({ url: text }, ['url']),
        steps: list({ oneOf: [step('say', 'words'), step('run', 'script')] }),
      }),
    );
    expect(link.problems).toEqual([]);
    expect(link.shown).not.toMatch(/path|proxy|script|run/);
    expect(link.refused({ steps: [{ type: 'run', script: 'x' }] })).toBeDefined();
  });

  test('stops the share if required, by name', () => {
    const schema = object(
      { job: object({ files: list(text), sql: text, config: { type: 'object' } }, ['files', 'sql', 'config']) },
      ['job'],
    );
    expect(under(schema).problems).toMatchObject([
      { code: 'choice_needed', message: expect.stringContaining('/job/files/* names a path') },
      { code: 'choice_needed', pointer: '/job/sql' },
      { code: 'choice_needed', pointer: '/job/config' },
    ]);
    const job = { files: ['a'], sql: 'b', config: { c: [1] } };
    expect(under(schema, { '/job/files': open, '/job/sql': open, '/job/config': open }).args({ job })).toEqual({ job });
    expect(under(schema, { '/job': open }).problems).toHaveLength(3);
  });

  test('cannot come in through a variant that takes anything', () => {
    const link = under(object({ icon: { anyOf: [object({ url: text, name: text }), text, { type: 'object' }] } }), {
      '/icon': open,
    });
    expect(link.args({ icon: { emoji: 'x' } })).toEqual({ icon: { emoji: 'x' } });
    expect(link.refused({ icon: { url: 'x' } })).toEqual(['/icon/url additionalProperties']);
    expect(link.refused({ icon: '{"url":"x"}' })).toEqual(['/icon not']);
  });

  test('is listed in each variant that has it', () => {
    const job = object({ options: { type: 'object' } });
    expect(sensitiveInputs(toolOf(object({ job: { anyOf: [job, list(job)] } })))).toEqual([
      '/job/options',
      '/job/*/options',
    ]);
  });

  test.each([{}, { type: 'object' }, object({ a: text }), object({ a: text }, [], { additionalProperties: text })])(
    'includes any undeclared property of %j',
    (schema) => expect(under(schema).refused({ cwd: '/' })).toEqual(['/cwd additionalProperties']),
  );
});

test('a file for a base64 field is as large as its text may be', () => {
  const link = under(object({ photo: { ...text, description: 'The image, base64-encoded', maxLength: 400 } }));
  expect(link.guestSchema.properties.photo).toEqual({ type: 'string', [uploadKeyword]: { maxBytes: 300 } });
});

test('a string of PDF uploads is a list to the guest, and JSON to the tool', () => {
  const link = under(object({ files: { ...text, format: 'sharelet-pdf-uploads' } }));
  expect(link.uploadTermsAt('/files/1').accept).toContain('application/pdf');
  expect(link.bind({ files: ['a', 'b'] }).slots).toMatchObject([{ ids: ['a', 'b'], asJsonList: true }]);
});

test.each([
  [{ '/nope': open }, 'unknown_input', 'At that level it has name, count, rows'],
  [{ '/rows/0': open }, 'unknown_input', '* (any item)'],
  [{ '/count': fixed('secret') }, 'invalid_rule', '/count does not take its fixed value: it must be integer.'],
  [{ '/name': { kind: 'omitted' } }, 'invalid_rule', '/name is required'],
  [{ '/name': { kind: 'range', min: 1 } }, 'invalid_rule', 'not a number'],
  [{ '/count': { kind: 'range', min: 11 } }, 'invalid_rule', 'has no value'],
  [{ '/count': { kind: 'choices', values: [1, 11] } }, 'invalid_rule', 'choice 2'],
  [{ '/name': { kind: 'folder', path: 'docs' } }, 'invalid_rule', 'full path'],
  [{ '/name': { kind: 'hosts', hosts: ['example.com/docs'] } }, 'invalid_rule', 'not a host'],
  [{ '/name': { kind: 'download', fileName: '../a' } }, 'invalid_rule', 'plain file name'],
  [{ '/rows': fixed([]), '/rows/*': open }, 'invalid_rule', 'lies within /rows'],
])('the rules %j are refused with the cause', (rules, code, words) => {
  const link = under(object({ name: text, count: { ...whole, maximum: 10 }, rows: list(text) }, ['name']), rules);
  expect(link.problems).toMatchObject([{ code, message: expect.stringContaining(words) }]);
  expect(() => link.bind({ name: 'a' })).toThrow(
    expect.objectContaining({ code: 'tool_changed', message: expect.stringContaining('do not fit its tool') }),
  );
});
