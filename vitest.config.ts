import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { filesIn, root } from './build/files.ts';

const takesMinutes = ({ moduleId }: TestSpecification): number =>
  Number(/every-schema|project\/(install|removal)/.test(moduleId));

/** Left to the end, the longest files would run alone. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => takesMinutes(b) - takesMinutes(a));
  }
}

const files = ['src', 'packs', 'build', 'test'].flatMap((folder) => filesIn(folder, /\.test\.ts$/));
const mentions = (file: string, pattern: RegExp): boolean => pattern.test(readFileSync(file, 'utf8'));

/** Unit tests, which lie beside their code, and tests of a service in their own process. */
const isQuick = (file: string): boolean =>
  (!/(^|\/)test\//.test(relative(root, file)) || mentions(file, /\bstartInProcess\b/)) &&
  !mentions(file, /\b(startService|runCli|createHermes)\b/);

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: { name: 'quick', include: files.filter(isQuick), setupFiles: ['test/support/unbuilt.ts'] },
      },
      { extends: true, test: { name: 'built', include: files.filter((file) => !isQuick(file)) } },
      {
        extends: true,
        test: {
          name: 'later-hermes',
          include: files.filter((file) => mentions(file, /\bcreateHermes\(/)),
          env: { TEST_HERMES: 'later' },
        },
      },
    ],
    setupFiles: ['test/support/setup.ts'],
    reporters: ['default', './test/support/no-skips.ts'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: 2,
    sequence: { sequencer: LongestFirst },
  },
});
