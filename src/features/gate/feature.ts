import { defineFeature } from '../../platform/definition.ts';

/** Approval for single calls: those of the tools that the owner lists, and those that an agent asks about itself. */
export default defineFeature({
  name: 'gate',
  paths: ['/api/gated-tools'],
  toolGroup: 'gate',
  loadsFor: ['agents'],
  isInUse: ({ setting }) => setting<string[]>('gated-tools', []).get().length > 0,
  commands: { names: ['gate'], load: () => import('./cli/index.ts') },
  uses: ['approvals', 'calls'],
  load: () => import('./service.ts'),
});
