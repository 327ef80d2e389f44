import { defineFeature } from '../../platform/definition.ts';
import { migrations } from './migrations.ts';

/** A folder whose changes are kept aside until the owner applies them. */
export default defineFeature({
  name: 'dry-runs',
  paths: ['/api/ghost', '/agent/ghost', '/agent/hermes/dry-runs'],
  toolGroup: 'ghost',
  loadsFor: ['agents'],
  isInUse: ({ store }) => store.db.prepare('SELECT 1 FROM dry_runs').get() !== undefined,
  migrations,
  commands: { names: ['ghost'], load: () => import('./cli/index.ts') },
  upkeep: () => import('./upkeep.ts'),
  uses: ['approvals', 'vault', 'hermes'],
  load: () => import('./service.ts'),
});
