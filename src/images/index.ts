import type { Pack } from '../../packs/pack.ts';
import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';

export function createImages(_core: Core): Feature & { pack: Pack } {
  return { pack: { name: 'images', tools: [] } };
}
