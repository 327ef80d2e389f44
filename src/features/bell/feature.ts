import { defineFeature } from '../../platform/definition.ts';

/** Calls the owner when something needs them. */
export default defineFeature({
  name: 'bell',
  paths: ['/api/bell', '/agent/hermes/events'],
  loadsFor: ['notices', 'hermes'],
  commands: { names: ['bell'], load: () => import('./cli/index.ts') },
  uses: ['passkeys'],
  load: () => import('./service.ts'),
});
