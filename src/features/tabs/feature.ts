import { defineFeature } from '../../platform/definition.ts';

/** Lends tabs of the owner's browser to agents. It offers no tool until a browser is paired. */
export default defineFeature({
  name: 'tabs',
  paths: ['/api/tabs', '/agent/tabs', '/tabs/socket'],
  toolGroup: 'tabs',
  // Upload folders and stored hosts matter only to a paired browser. The variable's hosts are stored at the start.
  isInUse: ({ setting }) =>
    setting('tabs.browsers', { paired: [] }).get().paired.length > 0 || Boolean(process.env.HERMES_TABS_OWN_HOSTS),
  commands: { names: ['tabs'], load: () => import('./cli/index.ts') },
  async onMcpConnect(api) {
    const hosts = process.env.HERMES_TABS_OWN_HOSTS;
    if (hosts) await (await import('./cli/index.ts')).addOwnHosts(api, hosts);
  },
  uses: ['vault', 'address', 'hermes'],
  load: () => import('./service.ts'),
});
