import { defineFeature } from '../../platform/definition.ts';

/** The public address: a tunnel, Tailscale, a relay or the owner's own. */
export default defineFeature({
  name: 'reach',
  paths: ['/api/reach'],
  guestPaths: ['/healthz'],
  isInUse: () => true,
  commands: { names: ['relay'], load: () => import('./cli/index.ts') },
  uses: ['address', 'passkeys', 'options'],
  load: () => import('./service.ts'),
});
