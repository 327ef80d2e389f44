import { defineFeature } from '../../platform/definition.ts';

/** A folder whose changes are kept aside until the owner applies them. */
export default defineFeature({
  name: 'dry-runs',
  paths: ['/api/ghost', '/agent/ghost', '/agent/hermes/dry-runs'],
  toolGroup: 'ghost',
  loadsFor: ['agents', 'hermes'],
  isInUse: ({ setting }) => setting<unknown[]>('dry-runs', []).get().length > 0,
  commands: { names: ['ghost'], load: () => import('./cli/index.ts') },
  uses: ['approvals', 'vault', 'hermes'],
  load: () => import('./service.ts'),
});
