import { expect, test } from 'vitest';
import { accessibilityFaults, desktop } from '../../../../test/support/browser.ts';
import { startForms } from './guest-forms.ts';

const file = { type: 'string', contentEncoding: 'base64' };
const toolOf = (name, input) => ({
  name,
  inputSchema: { type: 'object', properties: { [name]: input }, required: [name] },
});
const forms = await startForms([toolOf('pages', { type: 'array', items: file, maxItems: 3 }), toolOf('cover', file)]);
const page = await forms.newPage({ ...desktop, isMobile: false, hasTouch: false });

const base64 = (text) => Buffer.from(text).toString('base64');
const names = () => page.locator('.file bdi').allTextContents();

async function choose(...fileNames) {
  const chooser = page.waitForEvent('filechooser');
  await page.locator('.drop').click();
  await (await chooser).setFiles(fileNames.map((name) => ({ name, mimeType: '', buffer: Buffer.from(name) })));
}

async function drop(name) {
  const dataTransfer = await page.evaluateHandle((each) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([each], each));
    return transfer;
  }, name);
  await page.locator('.drop').dispatchEvent('drop', { dataTransfer });
}

test('chosen and dropped files arrive in the order that buttons and dragging gave them', async () => {
  const form = await forms.open(page, 'pages');
  await choose('a.txt', 'b.txt');
  await drop('c.txt');
  await page.getByRole('button', { name: 'Move c.txt up' }).press('Enter');
  await expect.poll(() => page.locator(':focus').getAttribute('aria-label')).toBe('Move c.txt up');
  await page.locator('.file', { hasText: 'a.txt' }).dragTo(page.locator('.file', { hasText: 'b.txt' }));
  expect(await names()).toEqual(['c.txt', 'b.txt', 'a.txt']);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await form.run()).toEqual({ pages: ['c.txt', 'b.txt', 'a.txt'].map(base64) });
  expect(await names()).toEqual([]);
});

test('a second file replaces the first', async () => {
  const form = await forms.open(page, 'cover');
  await choose('a.txt');
  await choose('b.txt');
  expect(await form.run()).toEqual({ cover: base64('b.txt') });
});

test('files that are too large, too many or of the wrong type are named, and the rest are kept', async () => {
  const access = { kind: 'upload', accept: ['.txt'], maxBytes: 9 };
  const form = await forms.open(page, 'pages', { '/pages/*': { access } });
  await choose('a.txt', 'b.exe', 'too-long.txt', 'c.txt', 'd.txt', 'e.txt');
  await expect
    .poll(form.errors)
    .toEqual([
      'b.exe is not an accepted type (TXT).',
      expect.stringContaining('too-long.txt is larger than 9'),
      'e.txt was left out: the limit is 3 files.',
    ]);
  expect(await names()).toEqual(['a.txt', 'c.txt', 'd.txt']);
});

test('a type that only the service can tell is refused at the file', async () => {
  const form = await forms.open(page, 'cover', { '/cover': { access: { kind: 'upload', accept: ['image/png'] } } });
  await drop('notes');
  await expect.poll(form.errors).toEqual([expect.stringContaining('notes is not an accepted type (PNG).')]);
});

test('an upload shows progress and holds the button, and can be tried again when it fails', async () => {
  const form = await forms.open(page, 'cover');
  const held = new Promise((resolve) => page.route('**/uploads?*', resolve, { times: 1 }));
  await choose('a.txt');
  await page.getByRole('progressbar', { name: 'Uploading a.txt' }).waitFor();
  expect(await page.locator('[type=submit]').getAttribute('aria-disabled')).toBe('true');
  await (await held).abort();
  await page.getByRole('button', { name: 'Try again' }).click();
  expect(await form.run()).toEqual({ cover: base64('a.txt') });
});

test.each([
  ['chosen again', () => choose('b.txt'), ['a.txt', 'b.txt', 'c.txt']],
  ['removed', () => page.getByRole('button', { name: 'Remove b.txt' }).click(), ['a.txt', 'c.txt']],
])('a file that a reload cut off holds Run until it is %s', async (_, dealWithIt, sent) => {
  const form = await forms.open(page, 'pages');
  const held = new Promise((resolve) => page.route('**/uploads?name=b.txt*', resolve, { times: 1 }));
  await choose('a.txt', 'b.txt', 'c.txt');
  await held;
  await expect.poll(() => page.locator('.file .muted').count()).toBe(2);
  await page.reload();
  await expect.poll(names).toEqual(['a.txt', 'b.txt', 'c.txt']);
  expect(await page.locator('.file').nth(1).innerText()).toContain('This file did not arrive.');
  await expect(form.run()).rejects.toThrow('A file did not arrive.');
  expect(await accessibilityFaults(page)).toEqual([]);
  await dealWithIt();
  await expect.poll(form.errors).toEqual([]);
  expect(await form.run()).toEqual({ pages: sent.map(base64) });
});
