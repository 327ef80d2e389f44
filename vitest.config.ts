import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { filesIn } from './build/files.ts';

const takesMinutes = ({ moduleId }: TestSpecification): number =>
  Number(/every-schema|project\/install/.test(moduleId));

/** Left to the end, the longest files would run alone. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => takesMinutes(b) - takesMinutes(a));
  }
}

const withHermes = ['src', 'test']
  .flatMap((folder) => filesIn(folder, /\.test\.ts$/))
  .filter((file) => /\bcreateHermes\(/.test(readFileSync(file, 'utf8')));

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'all', include: ['{src,packs,examples,test}/**/*.test.ts'] } },
      { extends: true, test: { name: 'later-hermes', include: withHermes, env: { TEST_HERMES: 'later' } } },
    ],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: 2,
    sequence: { sequencer: LongestFirst },
  },
});
