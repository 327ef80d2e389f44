import { defineFeature } from '../../platform/definition.ts';
import { migrations } from './migrations.ts';

/** Where tools come from: MCP servers and the bundled packs, with their pins and their confinement. */
export default defineFeature({
  name: 'servers',
  paths: ['/api/servers', '/api/configs', '/api/held-tools', '/oauth/callback'],
  isInUse: ({ store }) => store.db.prepare('SELECT 1 FROM servers').get() !== undefined,
  migrations,
  commands: { names: ['connect', 'servers', 'held'], load: () => import('./cli/index.ts') },
  upkeep: () => import('./upkeep.ts'),
  slotPrefix: 'tools',
  uses: ['vault'],
  load: () => import('./service.ts'),
});
