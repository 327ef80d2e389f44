import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { isRoot, openStage } from './stage.ts';

// The other tests' homes are in the temporary folder, which a dry run does not show.
const stage = await openStage({
  parent: isRoot ? '/home' : homedir(),
  before: "printf 'export SHOP_KEY=marker\\nexport EDITOR=ed\\n' > .profile",
});

test.each([{}, { copy: true }])(
  'a dry run works where the data lies in a folder that it shows: %j',
  async (request) => {
    const dryRun = await stage.dryRun('echo real > file', request);
    const beside = `${dirname(stage.home)}/beside`;
    const script = `echo new > file; echo gone > ~/note; cat ~/data/service/signing.key 2>/dev/null || true; touch ${beside} 2>&1 | grep -o Read-only`;
    expect(await dryRun.shell(script)).toBe('Read-only\n');
    expect(await dryRun.owner('cat file; test ! -e ~/note')).toBe('real\n');
    await dryRun.apply();
    expect(await dryRun.owner('cat file')).toBe('new\n');
  },
);

test('a login shell keeps its settings, and gets no key back from its start files', async () => {
  const dryRun = await stage.dryRun('');
  const script = "bash -lc 'echo $EDITOR $SHOP_KEY'; grep -c marker ~/.profile || true";
  expect([await dryRun.shell(script), await dryRun.owner(script)]).toEqual(['ed\n0\n', 'ed marker\n1\n']);
});
