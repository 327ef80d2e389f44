import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cleanUp } from './cleanup.ts';
import { inWords, readingTime } from './reading-time.ts';
import { countSegments } from './segments.ts';

const clean = (text, options = {}) => cleanUp({ text, mode: 'keep', preserve_lines: true, ...options });
const units = (text) => readingTime({ text, speed: 300 }).units;

test.each([
  ['English', "It's a well-known fact — 1,000.5 of them!", 7],
  ['decomposed accents', 'déjà vu, naïve'.normalize('NFD'), 3],
  ['soft hyphens', 'Donau\u00addampf\u00adschiff fährt', 2],
  ['Chinese', '你好，世界。𠮷', 5],
  ['Japanese', 'コーヒーが好きです。', 9],
  ['half-width and decomposed kana', `ｶﾞｲﾄﾞ${'が'.normalize('NFD')}`, 4],
  ['Latin among Han', '我用iPhone拍照', 5],
  ['Korean', '나는 오늘 학교에 간다', 4],
  ['Russian', 'Кто-то читает книгу', 3],
  ['Arabic', 'مَرْحَبًا بالعالم، كيف الحال؟', 4],
  ['Persian', 'من می\u200cخواهم بروم', 3],
  ['Hebrew', 'שלום עולם', 2],
  ['Hindi', 'मैं किताब पढ़ता हूँ।', 4],
  ['Amharic', 'ሰላም፡ዓለም።', 2],
  ['Tibetan', 'བཀྲ་ཤིས་བདེ་ལེགས།', 4],
  ['Thai', 'ฉันชอบกินข้าว', 4],
  ['Lao', 'ຂ້ອຍມັກກິນເຂົ້າ', 3],
  ['Khmer', 'ខ្ញុំស្រឡាញ់អ្នក', 3],
  ['no words', '… — !? 👍', 0],
])('reading time counts %s', (_name, text, expected) => {
  expect(units(text)).toBe(expected);
});

test('reading time rounds up, to at least a second', () => {
  expect(readingTime({ text: '!', speed: 300 }).seconds).toBe(1);
  expect(readingTime({ text: 'a '.repeat(101), speed: 100 }).seconds).toBe(61);
});

test('cleanup takes any line ending and any space', () => {
  expect(clean('\ufeff a\u00a0\u00a0b\t\u200b c \r\n\r\n\u3000\r\n\u200b\nd\re\u2028f ')).toEqual({
    text: 'a b c\nd\ne\nf',
    characters: 11,
    lines: 4,
  });
  expect(clean('Straße\n\nzwei', { mode: 'upper', preserve_lines: false })).toMatchObject({
    text: 'STRASSE ZWEI',
    lines: 1,
  });
  expect(clean('ΟΔΟΣ', { mode: 'lower' }).text).toBe('οδος');
  expect(clean(' \n ')).toEqual({ text: '', characters: 0, lines: 0 });
});

test.each([
  ['👨‍👩‍👧‍👦🇯🇵👍🏽❤️', 4],
  ['e\u0301', 1],
  ['می\u200cخواهم', 7],
  ['กิน\u200bข้าว', 6],
])('cleanup leaves %s whole', (text, characters) => {
  expect(clean(` ${text} `)).toEqual({ text, characters, lines: 1 });
});

test('counting in windows agrees with counting at once', () => {
  const piece = fc.constantFrom('a', '👨‍👩‍👧', '🇯🇵', '🇯', '\u0301'.repeat(600), '𠮷', 'ฉัน', 'กินข้าว', 'ประเทศไทย', ' ');
  const agrees = fc.property(
    fc.array(piece, { maxLength: 300, size: 'max' }),
    fc.constantFrom('grapheme', 'word'),
    (pieces, granularity) => {
      const segmenter = new Intl.Segmenter('en', { granularity });
      const text = pieces.join('');
      const whole = [...segmenter.segment(text)].filter(({ isWordLike }) => isWordLike !== false);
      expect(countSegments(segmenter, text)).toBe(whole.length);
    },
  );
  fc.assert(agrees, { seed: 1, numRuns: 40 });
});

test('takes the longest text allowed', () => {
  expect(units('ฉันชอบกินข้าว'.repeat(76_000))).toBe(304_000);
  expect(units('a-'.repeat(500_000))).toBe(1);
  expect(clean(`a${'\u200b'.repeat(200_000)}b${' '.repeat(799_000)}`).characters).toBe(200_002);
});

test.each([
  [1, '1 second'],
  [59, '59 seconds'],
  [150, '3 minutes'],
  [9000, '2.5 hours'],
])('%i seconds are said as %s', (seconds, words) => {
  expect(inWords(seconds)).toBe(`About ${words} to read.`);
});
