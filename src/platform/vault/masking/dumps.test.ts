import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createMasker } from './masker.ts';

const value = 'tk_9fQ2xLm7Rv4ZpB8sWd3HnY6cJe1UaG5o';
const masker = createMasker([{ value, marker: '#' }]);

/** How many of the value's characters change the masked dump when they are changed. */
function charactersLeft(dump) {
  const masked = masker.mask(dump(value));
  const shown = [...value].filter((_character, index) => {
    const other = `${value.slice(0, index)}~${value.slice(index + 1)}`;
    return createMasker([{ value: other, marker: '#' }]).mask(dump(other)) !== masked;
  });
  return shown.length;
}

test.for([
  ['xxd -b', 0],
  ['od -b', 0],
  ['od -tx1 -c', 0],
  ['od -c -tx1', 0],
  // A word that the value shares with its neighbours stays.
  ['xxd -e', 3],
  ['od -tx4', 3],
])('what "%s" leaves depends on at most %i characters of the value', ([command, most]) => {
  for (const name of ['TOKEN', 'A_LONGER_NAME_X']) {
    const dump = (secret) => `Before\n${execSync(command, { input: `${name}=${secret}\nport=80\n` })}After\n`;
    expect(masker.mask(dump(value))).toMatch(/^Before\n.*#.*\nAfter\n$/s);
    expect(charactersLeft(dump)).toBeLessThanOrEqual(most);
  }
});
