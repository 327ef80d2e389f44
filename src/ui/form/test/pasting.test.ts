import { expect, test } from 'vitest';
import { accessibilityFaults } from '../../../../test/support/browser.ts';
import { pasteInto, startForms } from './guest-forms.ts';

const text = { type: 'string' };
const integer = { type: 'integer' };
const listOf = (items) => ({ type: 'array', items });
const objectOf = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });

const values = {
  order: listOf(objectOf({ sku: text, qty: integer, price: { anyOf: [{ type: 'number' }, text] } })),
  matrix: listOf(listOf(integer)),
  ids: listOf(integer),
  id: integer,
  address: { type: 'string', format: 'uri' },
  phrase: { type: 'string', format: 'password' },
  name: text,
};
const tools = Object.entries(values).map(([name, value]) => ({ name, inputSchema: objectOf({ value }) }));
const forms = await startForms(tools);
const page = await forms.newPage({ permissions: ['clipboard-write'] });
const first = page.locator('[data-entry]').first();
const several = 'This holds several cells or lines. Enter one value.';

/** The browser's own drop, as from another window. */
async function dropInto(box, data) {
  const { x, y } = await box.boundingBox();
  const session = await page.context().newCDPSession(page);
  const drag = { x: x + 20, y: y + 10, data: { items: [{ mimeType: 'text/plain', data }], dragOperationsMask: 1 } };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, ...drag });
  await expect.poll(() => box.inputValue()).not.toBe('');
}

const ways = { pasted: pasteInto, dropped: dropInto, 'inserted by a keyboard': (box, data) => box.fill(data) };

test('in German, a pasted price of 1.500 gets the question that typing it gets', async () => {
  const german = await forms.newPage({ locale: 'de-DE', permissions: ['clipboard-write'] });
  const form = await forms.open(german, 'order');
  await pasteInto(german.getByRole('textbox').first(), 'A-1\t2\t1.500');
  await form.submit();
  expect(await form.errors()).toEqual([expect.stringContaining('1500 für die ganze Zahl oder 1.5000')]);
  await german.getByRole('textbox', { name: 'Price' }).fill('1500');
  expect(await form.run()).toEqual({ value: [{ sku: 'A-1', qty: 2, price: 1500 }] });
  await german.close();
});

test.each([
  ['id', 'pasted', '101\r\n102\r\n103\r\n', '101↵102↵103'],
  ['id', 'pasted', '101\t102\t103', '101⇥102⇥103'],
  ['id', 'dropped', '101\n102\n103', '101↵102↵103'],
  ['id', 'inserted by a keyboard', '101\n102\n103', '101↵102↵103'],
  ['address', 'pasted', 'https://a.example/\nb', 'https://a.example/↵b'],
  ['phrase', 'pasted', 'one\ntwo', 'one↵two'],
  ['name', 'pasted', 'Ada\t36', 'Ada\t36'],
])('several values in the box %s, %s, get a message at once and hold Run: %j', async (name, way, copied, shown) => {
  const form = await forms.open(page, name);
  await ways[way](first, copied);
  expect([await first.inputValue(), await form.errors()]).toEqual([shown, [several]]);
  await expect(form.run()).rejects.toThrow(several);
});

test.each([
  ['id', '101\r\n', 101],
  ['name', 'Ada\r\n', 'Ada'],
  ['name', 'Ada\nLovelace\n', 'Ada\nLovelace\n'],
  ['phrase', ' secret \n', ' secret '],
  [
    'matrix',
    '1\t2\n3\t4\n',
    [
      [1, 2],
      [3, 4],
    ],
  ],
  ['matrix', '1\n2\n', [[1, 2]]],
])('pasting into %s: %j', async (name, copied, value) => {
  const form = await forms.open(page, name);
  await pasteInto(first, copied);
  expect(await form.run()).toEqual({ value });
});

test('lines that are dropped on a list become its items', async () => {
  const form = await forms.open(page, 'ids');
  await dropInto(first, '101\n102\n103');
  expect(await form.run()).toEqual({ value: [101, 102, 103] });
});

test.each([
  ['id', '101 102 103'],
  ['ids', '101,102,103'],
])('in %s, %j is not joined without asking', async (name, copied) => {
  const form = await forms.open(page, name);
  await pasteInto(first, copied);
  await expect(form.run()).rejects.toThrow('or type 101102103 if it is one number');
});

test('cells in a text box are sent only once they are kept as one, even after a reload', async () => {
  const form = await forms.open(page, 'name');
  await pasteInto(first, 'Ada\t36');
  await page.reload();
  await expect(form.run()).rejects.toThrow(several);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('button', { name: 'Keep as one' }).click();
  expect(await form.run()).toEqual({ value: 'Ada\t36' });
});

test('a table that is wider than the form gets a message', async () => {
  const form = await forms.open(page, 'order');
  await pasteInto(first, '7\tA-1\t2\t3\n');
  expect(await form.errors()).toEqual([expect.stringContaining('These cells do not match the fields.')]);
});
