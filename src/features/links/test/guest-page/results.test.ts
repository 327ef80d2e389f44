import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterEach, expect, test } from 'vitest';
import { pagesPdf, saying } from '../../../../../test/packs/pdf-files.ts';
import { accessibilityFaults } from '../../../../../test/support/browser.ts';
import { downloadBy, run, sees, startStage, text } from './stage.ts';

const stage = await startStage();
afterEach(stage.dismissGuests);

const base64 = (bytes) => Buffer.from(bytes).toString('base64');

async function pageShowing(result, settings = {}) {
  const page = await stage.open((await stage.share(settings)).url);
  stage.tell('show', 'result', result);
  await run(page, 'show');
  await sees(page, 'Download JSON');
  return page;
}

function silentWav() {
  const format = Buffer.from('1000000001000100401f0000401f000001000800', 'hex');
  return Buffer.concat([
    Buffer.from('RIFF\x44\0\0\0WAVEfmt '),
    format,
    Buffer.from('data\x20\0\0\0'),
    Buffer.alloc(32, 128),
  ]);
}

test('text, a text resource and a binary resource appear in order, and the file keeps its bytes', async () => {
  const csv = Buffer.from('name;price\r\ncaf\xe9;3\r\n', 'latin1');
  const content = [
    { type: 'text', text: 'Here is the report.' },
    { type: 'resource', resource: { uri: 'demo://notes.txt', mimeType: 'text/plain', text: 'Notes to read' } },
    { type: 'resource', resource: { uri: 'demo://prices.csv', mimeType: 'text/csv', blob: base64(csv) } },
  ];
  const page = await pageShowing({ content });
  const shown = await page.locator('.result').innerText();
  expect(shown).toMatch(/Here is the report\..*notes\.txt.*Notes to read.*prices\.csv/s);
  expect(shown).not.toContain(base64(csv));
  expect(await downloadBy(page, 'Download prices.csv')).toEqual({ name: 'prices.csv', bytes: csv });
  expect(JSON.parse((await downloadBy(page, 'Download JSON')).bytes)).toEqual({ content });
});

test('Markdown, records, an image and a sound are shown as such, within the width of a phone', async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="30"/>';
  const page = await pageShowing({
    content: [
      ...text(
        `# Menu\n\n**Fresh** [today](https://example.com/a)\n\n| a | b |\n|---|---|\n| 1 | ${'wide'.repeat(60)} |`,
      ).content,
      ...text(`{"id": 12345678901234567890, "long": "${'x'.repeat(150)}", "rows": [{"dish": "Soup"}]}`).content,
      { type: 'image', mimeType: 'image/svg+xml', data: base64(svg) },
      { type: 'audio', mimeType: 'audio/wav', data: base64(silentWav()) },
    ],
  });
  await page.getByRole('heading', { name: 'Menu', level: 3 }).waitFor();
  expect(await page.getByRole('link', { name: 'today' }).getAttribute('rel')).toBe('noopener noreferrer');
  await sees(page, '12345678901234567890');
  await page.getByRole('cell', { name: 'Soup' }).waitFor();
  await expect.poll(() => page.getByRole('img').evaluate((image) => image.naturalWidth)).toBe(900);
  await expect.poll(() => page.locator('audio').evaluate((audio) => audio.duration)).toBeGreaterThan(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test('planted markup stays text, even with the content security policy off', async () => {
  const away = `${stage.service.origins.guest}/planted`;
  const markup = `<img src="${away}" onerror="window.planted=1"><script>window.planted=1</script>`;
  const markdown = `## Notes\n\n${markup}\n\n![pixel](${away}) [press](javascript:window.planted=1) [here](/s)`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="top.planted=1"><image href="${away}"/></svg>`;
  const link = await stage.share({ title: '<i>Title</i>', description: markup });
  const page = await stage.open(link.url, { bypassCSP: true });
  const requested = [];
  page.on('request', (request) => requested.push(request.url()));
  stage.tell('planted', 'result', {
    content: [
      ...[markdown, markup, JSON.stringify([{ [markup]: markup }])].map((words) => ({ type: 'text', text: words })),
      { type: 'resource', resource: { uri: 'demo://page.html', mimeType: 'text/html', text: markup } },
      { type: 'resource_link', uri: 'javascript:window.planted=1', name: markup },
      { type: 'image', mimeType: 'image/svg+xml', data: base64(svg) },
    ],
  });
  await run(page, 'planted');
  await page.getByRole('heading', { name: 'Notes' }).waitFor();

  expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe('<i>Title</i>');
  expect((await page.locator('main').textContent()).split('<script>window.planted=1</script>')).toHaveLength(8);
  expect(await page.locator('main :is(script, i, [onerror], img:not([src^="data:"]))').count()).toBe(0);
  expect(new Set(await page.locator('main a').evaluateAll((links) => links.map(({ href }) => href)))).toEqual(
    new Set([away]),
  );
  expect(await page.evaluate(() => window.planted)).toBeUndefined();
  expect(requested).not.toContain(away);
});

test('a table of 10,000 rows is paged, sorted, searched and downloaded whole', async () => {
  const rows = Array.from({ length: 10_000 }, (_, id) => ({ id, name: id === 77 ? '=1+1' : `row ${id}` }));
  const page = await pageShowing({ ...text(JSON.stringify({ rows })), structuredContent: { rows } });
  expect(await page.getByRole('row').count()).toBe(26);
  const lines = (await downloadBy(page, 'Download CSV')).bytes.toString().trimEnd().split('\r\n');
  expect([lines.length, lines[78]]).toEqual([10_001, `77,"'=1+1"`]);

  await page.getByRole('button', { name: 'Next' }).click();
  await sees(page, '26–50 of 10,000');
  await page.getByRole('button', { name: 'id', exact: true }).click();
  await page.getByRole('button', { name: 'id', exact: true }).click();
  await sees(page, 'row 9999');
  await page.getByRole('searchbox').fill('=1');
  await sees(page, '1–1 of 1');
});

test('a 5 MB text is laid out a page at a time, and downloads whole', async () => {
  const long = 'A line of a long report.\n'.repeat(200_000);
  const page = await pageShowing(text(long));
  expect((await page.locator('.result').textContent()).length).toBeLessThan(25_000);
  expect((await downloadBy(page, 'Download text')).bytes.equals(Buffer.from(long))).toBe(true);
});

test('a result comes into view below a form that fills the screen', async () => {
  const page = await pageShowing(text('Down here'), { description: 'A long introduction.\n'.repeat(22) });
  const overhang = () =>
    page.getByText('Down here').evaluate((words) => words.getBoundingClientRect().bottom - innerHeight);
  await expect.poll(overhang).toBeLessThan(0);
});

test('uploads outlast a reload, and the file made from them downloads', async () => {
  const page = await stage.open((await stage.share({}, 'pdf/merge')).url);
  const pdf = (name) => ({
    name: `${name}.pdf`,
    mimeType: 'application/pdf',
    buffer: readFileSync(pagesPdf([saying(name)])),
  });
  await page.locator('input[type=file]').setInputFiles([pdf('Opening'), pdf('Ending')]);
  await sees(page, 'Ending.pdf');
  await expect.poll(() => page.getByRole('button', { name: 'Run', exact: true }).count()).toBe(1);
  await page.reload();
  await sees(page, 'Ending.pdf');
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await sees(page, 'Download JSON');
  const { bytes } = await downloadBy(page, /^Download .*\.pdf$/);
  expect(execFileSync('pdftotext', ['-', '-'], { input: bytes, encoding: 'utf8' })).toMatch(/Opening\s+Ending/);
  expect(await page.locator('form').innerText()).not.toContain('Ending.pdf');
  expect(await accessibilityFaults(page)).toEqual([]);
});
