import { defineFeature } from '../../platform/definition.ts';
import reach from '../reach/feature.ts';
import servers from '../servers/feature.ts';
import { migrations } from './migrations.ts';

/** Links, their runs and their files. */
export default defineFeature({
  name: 'links',
  paths: ['/api/tools', '/api/links', '/api/runs', '/api/ceilings'],
  guestPaths: ['/s', '/assets'],
  toolGroup: 'share',
  loadsFor: ['agents'],
  // Even a link that has ended can have results to purge, and has counted towards a ceiling.
  isInUse: ({ store, options }) =>
    (options.executionLimit ?? options.generationLimit ?? store.db.prepare('SELECT 1 FROM links').get()) !== undefined,
  migrations,
  commands: {
    names: ['tools', 'share', 'links', 'edit', 'try', 'pause', 'resume', 'rotate', 'close', 'runs', 'ceiling'],
    load: () => import('./cli/index.ts'),
  },
  uses: ['approvals', 'vault', 'address', 'passkeys', 'options'],
  needs: { servers, reach },
  load: () => import('./service.ts'),
});
