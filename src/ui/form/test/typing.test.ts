import { expect, test } from 'vitest';
import { accessibilityFaults, desktop } from '../../../../test/support/browser.ts';
import { pasteInto, startForms } from './guest-forms.ts';

const text = { type: 'string' };
const number = { type: 'number' };
const listOf = (items) => ({ type: 'array', items });
const objectOf = (properties, ...required) => ({ type: 'object', properties, required });
const category = objectOf({ name: text, children: listOf({ $ref: '#/$defs/category' }) }, 'name');

const schemas = {
  budget: objectOf({ budget: { type: 'integer' } }),
  size: {
    ...objectOf({ size: { anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }], default: null } }),
    $defs: { Size: { enum: ['S', 'M', 'L'] } },
  },
  amount: objectOf({ amount: number }, 'amount'),
  tree: { ...objectOf({ category: { $ref: '#/$defs/category' } }, 'category'), $defs: { category } },
  numbers: objectOf({ values: listOf(number) }, 'values'),
  words: objectOf({ words: listOf(text) }, 'words'),
  records: objectOf({ rows: listOf(objectOf({ city: text, price: number }, 'city', 'price')) }, 'rows'),
  title: objectOf({ title: text }, 'title'),
  moment: objectOf({ start: { type: 'string', format: 'date-time' } }, 'start'),
  day: objectOf({ start: { type: 'string', format: 'date' } }, 'start'),
  price: objectOf({ price: { ...number, multipleOf: 0.01 } }, 'price'),
  contact: objectOf(
    { contact: objectOf({ name: text, age: number, member: { type: 'boolean' } }, 'name', 'member') },
    'contact',
  ),
  noted: objectOf({ title: text, details: objectOf({ city: text }) }, 'title'),
  code: objectOf({ items: listOf(objectOf({ sku: { type: 'string', pattern: '^(a+)+$' } }, 'sku')) }, 'items'),
  mixed: objectOf(
    {
      name: { type: 'string', description: 'What to call it. '.repeat(20) },
      agreed: { type: 'boolean' },
      colours: listOf({ enum: ['red', 'green'] }),
      rows: listOf(objectOf({ city: text }, 'city')),
      tags: listOf(text),
      either: { type: ['string', 'number'] },
      labels: { type: 'object', additionalProperties: text },
      page: objectOf({ size: { type: 'integer', minimum: 1, maximum: 9 } }),
    },
    ...['name', 'agreed', 'rows', 'tags'],
  ),
};

const forms = await startForms(Object.entries(schemas).map(([name, inputSchema]) => ({ name, inputSchema })));
const page = await forms.newPage({ permissions: ['clipboard-write'], timezoneId: 'Asia/Kolkata' });
const box = (name) => page.getByRole('textbox', { name, exact: true });
const button = (name) => page.getByRole('button', { name });

test('an optional number that is typed and deleted again is left out', async () => {
  const form = await forms.open(page, 'budget');
  await box('Budget').pressSequentially('40');
  for (const _ of '40') await page.keyboard.press('Backspace');
  expect(await form.run()).toEqual({});
});

test('a nullable choice behind a $ref can be made and undone', async () => {
  const form = await forms.open(page, 'size');
  const size = page.getByLabel('Size');
  expect(await size.locator('option').allTextContents()).toEqual(['Not set', 'S', 'M', 'L']);
  await size.selectOption('M');
  expect(await form.run()).toEqual({ size: 'M' });
  await size.selectOption('Not set');
  expect(await form.run()).toEqual({});
});

test('a number box shows exactly what was typed after each key', async () => {
  const form = await forms.open(page, 'amount');
  const shown = [];
  for (const key of '-3.05') {
    await box('Amount').press(key);
    shown.push(await box('Amount').inputValue());
  }
  expect(shown).toEqual(['-', '-3', '-3.', '-3.0', '-3.05']);
  expect(await form.run()).toEqual({ amount: -3.05 });
});

test('a recursive input grows a level only when asked', async () => {
  const form = await forms.open(page, 'tree');
  await box('Name').fill('Food');
  for (const [level, name] of ['Fruit', 'Pears'].entries()) {
    expect(await box('Name').count()).toBe(level + 1);
    await button('Add: Children').first().click();
    await page.keyboard.type(name);
  }
  expect(await form.run()).toEqual({
    category: { name: 'Food', children: [{ name: 'Fruit', children: [{ name: 'Pears' }] }] },
  });
});

test('an ambiguous number gets a message at its box, and the spelling that it offers works', async () => {
  const form = await forms.open(page, 'amount');
  await box('Amount').fill('1,234');
  await form.submit();
  expect(await form.errors()).toEqual([expect.stringContaining('1234 for the whole number, or 1,2340')]);
  expect(await page.locator(':focus').getAttribute('aria-invalid')).toBe('true');
  await box('Amount').fill(' １,２３４０ ');
  expect(await form.run()).toEqual({ amount: 1.234 });
});

test.each([
  ['numbers', '1,5\r\n 2 \r\n\r\n３\r\n', { values: [1.5, 2, 3] }],
  ['numbers', '1, 2.5, -3', { values: [1, 2.5, -3] }],
  ['numbers', '1,5; 2,5', { values: [1.5, 2.5] }],
  ['words', 'Paris, France\r\n"two\nlines"\r\n', { words: ['Paris, France', 'two\nlines'] }],
  ['words', 'a, b', { words: ['a, b'] }],
  [
    'records',
    'Price\tCity\n3,5\tKöln\n1 200\tOslo\n',
    {
      rows: [
        { city: 'Köln', price: 3.5 },
        { city: 'Oslo', price: 1200 },
      ],
    },
  ],
])('pasting into %s: %j', async (name, copied, expected) => {
  const form = await forms.open(page, name);
  await pasteInto(page.getByRole('textbox').first(), copied);
  expect(await form.run()).toEqual(expected);
});

test('pasted lines can be kept as one item', async () => {
  const form = await forms.open(page, 'words');
  await pasteInto(box('Words 1'), 'one\ntwo');
  await button('Keep as one').click();
  expect(await form.run()).toEqual({ words: ['one\ntwo'] });
});

test('Enter starts the next row, a removed row passes the focus on, and a blank row is skipped', async () => {
  const form = await forms.open(page, 'words');
  await box('Words 1').focus();
  await page.keyboard.type('a\nb\nc\n');
  await button('Remove Words 2').press('Enter');
  expect(await page.locator(':focus').getAttribute('aria-label')).toBe('Remove Words 2');
  expect(await form.run()).toEqual({ words: ['a', 'c'] });
});

test('a required text is sent empty only on purpose', async () => {
  const form = await forms.open(page, 'title');
  await box('Title').focus();
  expect(await button('Send empty').isVisible()).toBe(false);
  await form.submit();
  expect(await form.errors()).toEqual(['Fill this in.']);
  await button('Send empty').click();
  expect(await form.run()).toEqual({ title: '' });
});

test("a date and time carries the reader's offset", async () => {
  const form = await forms.open(page, 'moment');
  await page.getByLabel('Start').fill('2024-02-29T09:30');
  expect(await form.run()).toEqual({ start: '2024-02-29T09:30:00+05:30' });
});

test.each([
  ['day', '030427', '2027-03-04'],
  ['day', '030420277', '2027-03-04'],
  ['moment', '030427\t0930A', '2027-03-04T09:30'],
])('a year of other than four digits gets a message: %s, %j', async (name, keys, corrected) => {
  const wide = await forms.newPage({ ...desktop, isMobile: false, hasTouch: false, locale: 'en-US' });
  const form = await forms.open(wide, name);
  await wide.getByLabel('Start').focus();
  for (const key of keys) await wide.keyboard.press(key === '\t' ? 'Tab' : key);
  await form.submit();
  expect(await form.errors()).toEqual(['Enter the year with four digits.']);
  await wide.getByLabel('Start').fill(corrected);
  expect((await form.run()).start).toContain(corrected);
  await wide.close();
});

test('whole cents above a million reach the tool, and a part of a cent is refused in the page', async () => {
  const form = await forms.open(page, 'price');
  await box('Price').fill('1234567.891');
  await form.submit();
  expect(await form.errors()).toEqual(['Enter a multiple of 0.01.']);
  await box('Price').fill('1234567.89');
  expect(await form.run()).toEqual({ price: 1234567.89 });
});

test.each([
  ['title', 'Title', 'Enter', 1],
  ['amount', 'Amount', 'Enter', 1],
  ['contact', 'Name', 'Enter', 0],
  ['contact', 'Age', 'Enter', 0],
  ['contact', 'Age', 'Shift+Enter', 0],
  ['contact', 'Member', 'Enter', 0],
  ['noted', 'Title', 'Enter', 0],
  ['records', 'City', 'Enter', 0],
])('Enter sends only a form with one field: %s, in %s, %s', async (name, label, key, times) => {
  await forms.open(page, name);
  await page.getByRole('textbox').first().fill('1');
  const sent = await page.evaluateHandle(() => {
    const events = [];
    addEventListener('submit', (event) => events.push(event));
    return events;
  });
  await page.getByLabel(label, { exact: true }).press(key);
  expect(await sent.evaluate(({ length }) => length)).toBe(times);
  expect(await page.getByRole('textbox').first().inputValue()).toBe('1');
});

test("a pattern is the service's to check, and its error finds the right row past a blank one", async () => {
  const form = await forms.open(page, 'code');
  await button('Add: Items').click();
  // A browser that ran the pattern on this would never answer again.
  await page.keyboard.insertText(`${'a'.repeat(60)}!`);
  await form.submit();
  await expect.poll(form.errors).toEqual(['This is not in the expected format.']);
  expect(await box('Sku').nth(1).getAttribute('aria-invalid')).toBe('true');
});

test('an error in a folded input unfolds it and takes the focus', async () => {
  const form = await forms.open(page, 'mixed');
  for (const name of ['Name', 'City', 'Tags 1']) await box(name).fill('x');
  await button('More options').click();
  await button('Page').click();
  await box('Size').fill('10');
  await button('More options').click();
  await form.submit();
  expect(await form.errors()).toEqual(['Enter 9 or less.']);
  expect(await page.locator(':focus').inputValue()).toBe('10');
});

test.each([
  ['en', 'light', { ...desktop, isMobile: false }],
  ['ar', 'dark', { viewport: { width: 320, height: 640 } }],
])('every control is accessible and fits the screen: %s, %s', async (locale, colorScheme, device) => {
  const other = await forms.newPage({ locale, colorScheme, ...device });
  const form = await forms.open(other, 'mixed');
  await other.locator('.more').click();
  for (const name of ['labels', 'page']) await other.locator(`[data-field=${name}] .fold`).click();
  await other.locator('[data-field=labels] .add').click();
  await form.submit();
  expect(await form.errors()).toHaveLength(3);
  expect(await accessibilityFaults(other)).toEqual([]);
  expect(await other.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(device.viewport.width);
  await other.close();
});
