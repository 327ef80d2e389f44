import { readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { filesIn } from '../../build/files.ts';
import { featureNames } from '../../src/features/list.ts';
import { guestOf, root } from '../support/service.ts';
import { copyOfSource } from './copy.ts';
import { featureOf, importsOf } from './import-rules.ts';

const commands = { tabs: 'tabs', secrets: 'secret', 'dry-runs': 'ghost', bell: 'bell' };
const removable = Object.entries(commands).filter(([name]) => featureNames.includes(name));

test('no test takes a file from a removable feature before it knows that it is there', () => {
  const faults = ['src', 'packs', 'test']
    .flatMap((folder) => filesIn(folder, /\.tsx?$/))
    .map((file) => relative(root, file))
    .flatMap((file) => {
      const atTop =
        readFileSync(join(root, file), 'utf8')
          .match(/^import [^;]*;/gm)
          ?.join('\n') ?? '';
      const targets = importsOf(file, atTop).filter((target) => featureOf(target) in commands);
      return targets.filter((target) => featureOf(target) !== featureOf(file)).map((target) => `${file}: ${target}`);
    });
  expect(faults).toEqual([]);
});

for (const [name, command] of removable) {
  test(`without the folder and the line of ${name}, the rest builds and shares a tool`, {
    timeout: 300_000,
  }, async () => {
    const copy = copyOfSource();
    rmSync(join(copy.features, name), { recursive: true });
    copy.editList((list) => list.replace(`  '${name}',\n`, ''));
    const { sharelet } = await copy.checkAndBuild();
    const { url } = await sharelet('share', 'text/text_cleanup', '--local');
    expect((await guestOf(url).run({ text: 'a' })).state).toBe('succeeded');
    await expect(sharelet(command)).rejects.toThrow(`unknown command '${command}'`);
  });
}
