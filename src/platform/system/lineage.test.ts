import { expect, test } from 'vitest';
import { parsePs } from './lineage.ts';

test("macOS's list of processes gives each one's parent, age and application", () => {
  const find = parsePs(
    '  412     1 Mon Jan  4 09:00:01 2027     /Applications/Visual Studio Code.app/Contents/Frameworks/H.app/H --type=x\n' +
      '  977   412 Mon Jan  4 09:10:00 2027     /bin/zsh -l\n',
  );
  expect([find(412), find(977)]).toMatchObject([
    { parent: 1, started: Date.UTC(2027, 0, 4, 9, 0, 1), program: '/Applications/Visual Studio Code.app' },
    { parent: 412, program: '/bin/zsh', words: ['/bin/zsh', '-l'] },
  ]);
});
