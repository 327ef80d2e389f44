import { defineFeature } from '../../platform/definition.ts';

/** The public address: a tunnel, Tailscale, a relay or the owner's own. */
export default defineFeature({
  name: 'reach',
  paths: ['/api/reach'],
  guestPaths: ['/healthz'],
  loadsFor: ['address'],
  // A tunnel opens only when it is needed. Any other address answers from the start.
  isInUse: ({ setting, options }) =>
    (options.publicOrigin ?? options.relayUrl) !== undefined ||
    setting('reach.choice', { via: 'tunnel' }).get().via !== 'tunnel',
  commands: { names: ['relay'], load: () => import('./cli/index.ts') },
  status: async (api) => (await import('./cli/status.ts')).addressStatus(api),
  uses: ['address', 'passkeys', 'options'],
  load: () => import('./service.ts'),
});
