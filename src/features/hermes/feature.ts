import { defineFeature } from '../../platform/definition.ts';
import servers from '../servers/feature.ts';

/** Installs the Hermes plugin, lends Hermes's own tools to guests, and shows the owner's loans inside Hermes. */
export default defineFeature({
  name: 'hermes',
  paths: ['/agent/hermes/inventory', '/agent/hermes/summary', '/agent/hermes/console', '/agent/hermes/pause'],
  loadsFor: ['hermes'],
  commands: { names: ['hermes'], load: () => import('./cli/index.ts') },
  startFlags: async (paths, { forHermes }) => (await import('./start-flags.ts')).startFlagsIn(paths, forHermes),
  upkeep: () => import('./updates.ts'),
  uses: ['hermes', 'overview'],
  needs: { servers },
  load: () => import('./service.ts'),
});
