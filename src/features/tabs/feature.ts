import { defineFeature } from '../../platform/definition.ts';

/** Lends tabs of the owner's browser to agents. It offers no tool until a browser is paired. */
export default defineFeature({
  name: 'tabs',
  paths: ['/api/tabs', '/agent/tabs', '/tabs/socket'],
  toolGroup: 'tabs',
  isInUse: ({ setting }) => setting('tabs.browsers', { paired: [] }).get().paired.length > 0,
  commands: { names: ['tabs'], load: () => import('./cli/index.ts') },
  uses: ['vault', 'address', 'calls'],
  load: () => import('./service.ts'),
});
