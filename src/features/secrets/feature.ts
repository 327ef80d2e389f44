import { defineFeature } from '../../platform/definition.ts';

/** Lends secrets that an agent may use and never sees. */
export default defineFeature({
  name: 'secrets',
  paths: ['/api/secrets', '/api/secret-requests', '/agent/secrets'],
  guestPaths: ['/secret', '/s/api/v1/secret-request'],
  toolGroup: 'secrets',
  loadsFor: ['agents'],
  isInUse: ({ hasSecrets, setting }) =>
    hasSecrets ||
    // The switch keeps the public address open, and a request that the last stop cut off must be recorded as ended.
    setting('secret-requests-from-anywhere', false).get() ||
    setting('secret-requests', { open: [] }).get().open.length > 0,
  commands: { names: ['secret'], load: () => import('./cli/index.ts') },
  uses: ['approvals', 'secretStore', 'address', 'passkeys', 'hermes'],
  load: () => import('./service.ts'),
});
