import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test } from 'vitest';
import { accessibilityFaults } from '../../../../../test/support/browser.ts';
import { downloadBy, run, sees, startStage, text } from './stage.ts';

const stage = await startStage();
await stage.service.connect('verbatim', process.execPath, join(import.meta.dirname, 'verbatim-server.js'), 'stdio');
afterEach(stage.dismissGuests);

async function pageAfter(toolId, input) {
  const page = await stage.open((await stage.share({}, toolId)).url, {
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  await run(page, input);
  await sees(page, 'Download JSON');
  return page;
}

function pageShowing(result) {
  stage.tell('show', 'result', result);
  return pageAfter('puppet/work', 'show');
}

/** Fails unless the result has exactly one Copy. */
async function copied(page) {
  await page.locator('.result').getByRole('button', { name: 'Copy', exact: true }).click();
  await sees(page, 'Copied');
  return page.evaluate(() => navigator.clipboard.readText());
}

async function sortedBy(page, column) {
  await page.getByRole('button', { name: column, exact: true }).click();
  await page.locator('[aria-sort=ascending]', { hasText: column }).waitFor();
  const place = (await page.getByRole('columnheader').allTextContents()).indexOf(column) + 1;
  return page.locator(`td:nth-child(${place})`).allInnerTexts();
}

/** What a reader sees of each text, under a heading that makes it Markdown. */
async function formatted(texts) {
  const page = await pageShowing({ content: texts.flatMap((words) => text(`## Title\n\n${words}`).content) });
  const more = page.getByRole('button', { name: 'Show more' });
  for (let shown = 20; shown < texts.length; shown += 20) await more.click();
  await expect.poll(() => page.locator('.result-markdown').count()).toBe(texts.length);
  const shown = await page.locator('.result-markdown').allInnerTexts();
  return { page, shown: shown.map((words) => words.replace('Title', '').replace(/\s+/g, ' ').trim()) };
}

test('long numbers in structured content keep every digit on the page, after a reload, and in downloads', async () => {
  const json =
    '{"rows":[{"id":1234567890123456789,"x":0.12345678901234567890123},{"id":1234567890123456788,"x":1e999}]}';
  const page = await pageAfter('verbatim/say', json);
  const cells = ['1234567890123456789', '0.12345678901234567890123', '1234567890123456788', '1e999'];
  expect(await page.getByRole('cell').allInnerTexts()).toEqual(cells);
  await page.reload();
  await sees(page, 'Download JSON');
  expect(await page.getByRole('cell').allInnerTexts()).toEqual(cells);

  expect(String((await downloadBy(page, 'Download JSON')).bytes).replace(/\s/g, '')).toContain(json);
  expect(String((await downloadBy(page, 'Download CSV')).bytes)).toBe(
    `\uFEFF"id","x"\r\n${cells.slice(0, 2)}\r\n${cells.slice(2)}\r\n`,
  );
  expect((await copied(page)).replace(/\s/g, '')).toBe(json);
  expect(await sortedBy(page, 'id')).toEqual(['1234567890123456788', '1234567890123456789']);
});

test('marks that belong to numbers are shown as they were written', async () => {
  const texts = [
    '3~5 pm or 7~9 pm',
    '2*3*4',
    '~5 to 7~',
    '1~~2~~3',
    'x**2 + y**2',
    '2*a + 3*b',
    '(1+2)*(3+4)*(5+6)',
    '5%*3%*2',
    '1_000_000 and {a}_1 + b_{2}',
    '1`2`3',
    '1\\,000',
    '1&#48; and 1&shy;2',
    '<5 and >3, <b7>, <!-- 8 -->',
    '> 5 kg',
    '>= 5',
    '10\n- 3\n- 2',
    '1. a\n1. b\n7. c\n007) d',
    '1984. A year\n2001. Another',
    '[1]: 500',
    'a[1](2)',
    '5[1](https://example.com)',
    '[a](https://example.com "5")',
    '| a | b |\n|---|---|\n| 1 | 2 | 3 |',
    '| a | b |\n|---|---|\n| 1 | 2 | million |',
    '```12 apples\nx\n```',
  ];
  expect((await formatted(texts)).shown).toEqual(texts.map((words) => words.replace(/\s+/g, ' ')));
});

test('formatting still works around numbers', async () => {
  const cases = {
    '**2*3*4** is *24*, ~~25~~ `1*2`': '2*3*4 is 24, 25 1*2',
    '**8**/10, $**5**, 价格**100**元': '8/10, $5, 价格100元',
    '5\\*3 &lt; 16, it&#39;s 1\\. ': "5*3 < 16, it's 1.",
    '[page 2](https://example.com/1~2*3)': 'page 2',
    '| a | b |\n|---|---|\n| 1\\|2 | 3 |': 'a b 1|2 3',
    '1. **One**\n   ```python3\n   2*3\n   ```\n2. Two\n   - [x] inner': '1. One 2*3 2. Two ☑ inner',
    '> Quoted\n> in 2024': 'Quoted in 2024',
  };
  const { page, shown } = await formatted(Object.keys(cases));
  expect(shown).toEqual(Object.values(cases));
  expect(await page.getByRole('link', { name: 'page 2' }).getAttribute('href')).toBe('https://example.com/1~2*3');
  expect(await accessibilityFaults(page)).toEqual([]);
});

test('whatever marks surround them, the numbers shown are the numbers written', async () => {
  const number = fc.oneof(fc.nat(2000).map(String), fc.constantFrom('1.5', '1,000', '007'));
  const mark = fc.constantFrom(
    ...'* ** _ __ ~ ~~ ` \\ | < > <b> </b> [ ] ( ) ]( ![ ]: & &# &shy; # - + . , a $'.split(' '),
    ...[' ', ' ', '\n', '\n\n', '. ', ') ', '\n- ', '\n> ', '\n```', '\n    ', '\n|---|---|\n', '\n---\n'],
  );
  const texts = fc
    .sample(fc.array(fc.oneof(number, mark, mark), { minLength: 8, maxLength: 30 }), { seed: 1, numRuns: 400 })
    // A word straight after a fence names the code's language.
    .map((pieces) => pieces.join('').replace(/(```|~~~) ?a/g, '$1\na'));
  const numbersIn = (words) => words.match(/\d+([.,]\d+)*/g);
  const { shown } = await formatted(texts);
  for (const [index, written] of texts.entries()) expect(numbersIn(shown[index]), written).toEqual(numbersIn(written));
});

test.each(['tidy me', '## 3~5 **bold**\n1. a\n1. b', '{"a": [1, 2]}', `[${'1, '.repeat(100)}1]`])(
  'text cleanup shows and copies its text as it is (%#)',
  async (clean) => {
    const page = await pageAfter('text/text_cleanup', `  ${clean.replaceAll(' ', '   ')} `);
    expect(await page.locator('.result-text').innerText()).toBe(clean);
    expect(await page.locator('.result').getByRole('button').allInnerTexts()).toEqual(['Copy', 'Download JSON']);
    expect(await page.getByRole('term').allInnerTexts()).toEqual(['characters', 'lines']);
    expect(await copied(page)).toBe(clean);
  },
);

test('a result of several parts has one Copy, and a long value can be copied alone', async () => {
  const data = { note: 'Two\nlines', count: 2 };
  const content = ['First', 'Second', JSON.stringify(data)].flatMap((words) => text(words).content);
  const page = await pageShowing({ content, structuredContent: data });
  await page.getByRole('button', { name: 'Copy this value' }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('Two\nlines');
  await page.getByRole('button', { name: 'Copy this value' }).waitFor();
  expect(await copied(page)).toBe('First\n\nSecond');
});

test('prices and percentages are sorted by value', async () => {
  const rows = [
    { price: '$1.8', change: '-1 %' },
    { price: '$1,000', change: '3 %' },
    { price: '$1.25', change: '-24 %' },
  ];
  const page = await pageShowing(text(JSON.stringify(rows)));
  expect(await sortedBy(page, 'price')).toEqual(['$1.25', '$1.8', '$1,000']);
  expect(await sortedBy(page, 'change')).toEqual(['-24 %', '-1 %', '3 %']);
});
