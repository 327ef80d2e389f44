import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{src,packs,examples,test}/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: 2,
  },
});
