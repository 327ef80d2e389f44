import { defineFeature } from '../../platform/definition.ts';
import servers from '../servers/feature.ts';

/** Offers agents the tools of the servers that the owner names. */
export default defineFeature({
  name: 'pass-through',
  paths: ['/api/passed-servers'],
  toolGroup: 'servers',
  isInUse: ({ setting }) => setting<string[]>('passed-servers', []).get().length > 0,
  commands: { names: ['pass'], load: () => import('./cli/index.ts') },
  needs: { servers },
  load: () => import('./service.ts'),
});
