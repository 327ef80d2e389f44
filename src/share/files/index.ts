import type { Core } from '../../core/core.ts';
import type { Migration } from '../../core/store.ts';
import type { Files } from './types.ts';

export type { FileAccess, Files, RunFiles } from './types.ts';

export const filesMigrations: Migration[] = [];

export function createFiles(_core: Core): Files {
  return { guestRoutes() {}, claim: () => undefined, purge: async () => {}, stop() {} };
}
