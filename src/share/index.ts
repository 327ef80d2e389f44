import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import type { Migration } from '../core/store.ts';

export const shareMigrations: Migration[] = [];

export function createShare(_core: Core, _options: unknown): Feature {
  return {};
}
