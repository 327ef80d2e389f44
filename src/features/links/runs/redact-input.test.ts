import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactInput } from './redact-input.ts';

test.each([
  ['No such city: Springfield', ['Springfield, Illinois'], 'No such city: [input]'],
  ['count must be below 3, got 7', ['7'], 'count must be below 3, got [input]'],
  ['Unknown word: open the file', ['open the file'], 'Unknown word: [input]'],
  ["KeyError: 'Li'", ['Wei,Li,Na'], "KeyError: '[input]'"],
  [
    'Нет города Йошкар-Ола, 없는 김민수, がぎ',
    ['Йошкар-Ола', '김민수', 'がぎ'],
    'Нет города [input], 없는 [input], [input]',
  ],
  ['No user user_zelda42', ['Zelda42'], 'No user user_[input]'],
  ['<b>Z&#252;rich &amp; Bern</b> is closed', ['Zürich & Bern'], '<b>[input]</b> is closed'],
  ['找不到田中的记录', ['请找田中'], '找不到[input]的记录'],
  ['No C%3A%5Cnewton here', ['C:\\newton'], 'No [input] here'],
  ["Bad '\\ud83d\\ude00'", ['😀'], "Bad '[input]'"],
])('%s', async (error, values, stored) => {
  expect(await redactInput(error, values)).toBe(stored);
});

test('an error that only shares ordinary words with a long text stays whole', async () => {
  const error = 'Could not connect to the database: permission denied for table invoices';
  const essay = 'We could not connect. The database was down, so permission for the invoices table was denied. ';
  expect(await redactInput(error, [essay.repeat(1000)], ['invoices'])).toBe(error);
});

test('no telling word of a value is left, however it is quoted and cut', async () => {
  const word = fc.stringMatching(/^zq[a-zäéж]{3,9}$/);
  const values = fc.array(fc.tuple(word, fc.constantFrom(' ', '\n', '"', '\\', '/', '%', '+', ', ')), { minLength: 1 });
  const quotings = fc.constantFrom(String, JSON.stringify, encodeURIComponent, (text) =>
    JSON.stringify(JSON.stringify(text)),
  );
  const property = fc.asyncProperty(values, quotings, fc.boolean(), async (parts, quote, isCut) => {
    const value = parts.flat().join('');
    const quoted =
      isCut && value.length > 30 ? `${quote(value.slice(0, 13))}...${quote(value.slice(-12))}` : quote(value);
    const stored = await redactInput(`Rejected ${quoted} today.`, [value]);
    expect(stored).toMatch(/^Rejected .* today\.$/s);
    expect(stored).not.toMatch(/zq|[äéж]/);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(['a', 'ab ', '%41', '\\', '田', '1.'])('4 MB of %j is worked through', async (unit) => {
  const value = unit.repeat(4_000_000 / Buffer.byteLength(unit));
  const stored = await redactInput(`Rejected: ${value.slice(0, 3000)}`, [value]);
  expect(stored).toMatch(unit === '\\' ? /^Rejected: \\+$/ : /^Rejected: \[input\]\W*$/);
});
