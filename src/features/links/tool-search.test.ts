import { expect, test } from 'vitest';
import { searchTools } from './tool-search.ts';

const tools = [
  { id: 'git/log', title: 'History', description: 'Read the commits of a file' },
  { id: 'files/read_file', title: 'Read a file', description: '' },
  { id: 'cv/make', title: 'Résumé', description: '' },
];
const ids = (query) => searchTools(tools, query).map(({ id }) => id);

test('an empty query keeps every tool in its order', () => {
  expect(ids('  ')).toEqual(['git/log', 'files/read_file', 'cv/make']);
});

test('a match by name comes before one by description', () => {
  expect(ids('file read')).toEqual(['files/read_file', 'git/log']);
});

test('case, accents, width and separators make no difference', () => {
  expect(ids('RESUME')).toEqual(['cv/make']);
  expect(ids('ｇｉｔ')).toEqual(['git/log']);
  expect(ids('read-file')[0]).toBe('files/read_file');
});
