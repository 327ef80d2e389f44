import { defineFeature } from '../../platform/definition.ts';
import servers from '../servers/feature.ts';

/** The owner's image provider, without which the bundled image tools are off. */
export default defineFeature({
  name: 'images',
  paths: ['/api/images'],
  isInUse: ({ setting }) => setting('images', undefined).get() !== undefined,
  commands: { names: ['images'], load: () => import('./cli/index.ts') },
  uses: ['vault', 'hermes'],
  needs: { servers },
  load: () => import('./service.ts'),
});
