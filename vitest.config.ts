import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const takesMinutes = ({ moduleId }: TestSpecification): number =>
  Number(/every-schema|project\/install/.test(moduleId));

/** Left to the end, the longest files would run alone. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => takesMinutes(b) - takesMinutes(a));
  }
}

export default defineConfig({
  test: {
    include: ['{src,packs,examples,test}/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: 2,
    sequence: { sequencer: LongestFirst },
  },
});
