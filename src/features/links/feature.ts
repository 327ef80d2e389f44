import { defineFeature } from '../../platform/definition.ts';
import servers from '../servers/feature.ts';
import { migrations } from './migrations.ts';

/** Links, their runs and their files. */
export default defineFeature({
  name: 'links',
  paths: ['/api/tools', '/api/links', '/api/runs', '/api/ceilings'],
  guestPaths: ['/s', '/assets'],
  toolGroup: 'share',
  isInUse: () => true,
  migrations,
  commands: {
    names: ['tools', 'share', 'links', 'edit', 'try', 'pause', 'resume', 'rotate', 'close', 'runs', 'ceiling'],
    load: () => import('./cli/index.ts'),
  },
  uses: ['approvals', 'vault', 'address', 'passkeys', 'options'],
  needs: { servers },
  load: () => import('./service.ts'),
});
