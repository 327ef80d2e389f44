import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';

// A quick test must pass with no build, so it never finds one.
vi.mock('../../src/platform/system/install.ts', async (original) => ({
  ...(await original()),
  builtPath: (...parts) => join(tmpdir(), 'sharelet-not-built', ...parts),
}));
