import type { ComponentType } from 'preact';
import type { TextKey } from '../../ui/console/text.ts';

export interface PageEntry {
  /** The first part of the address: `#/<id>`. */
  id: string;
  title: TextKey;
  load(): Promise<ComponentType>;
}

/** In the order of the navigation. The first is the home page. */
export const pages: [PageEntry, ...PageEntry[]] = [
  { id: 'overview', title: 'nav.overview', load: async () => (await import('../../platform/overview/console/page.tsx')).OverviewPage },
  { id: 'tools', title: 'nav.tools', load: async () => (await import('../../features/links/console/tools/page.tsx')).ToolsPage },
  { id: 'links', title: 'nav.links', load: async () => (await import('../../features/links/console/links/page.tsx')).LinksPage },
  { id: 'secrets', title: 'nav.secrets', load: async () => (await import('../../features/secrets/console/page.tsx')).SecretsPage },
  { id: 'dry-runs', title: 'nav.dry-runs', load: async () => (await import('../../features/dry-runs/console/page.tsx')).DryRunsPage },
  { id: 'tabs', title: 'nav.tabs', load: async () => (await import('../../features/tabs/console/page.tsx')).TabsPage },
  { id: 'approvals', title: 'nav.approvals', load: async () => (await import('../../platform/approvals/console/page.tsx')).ApprovalsPage },
  { id: 'activity', title: 'nav.activity', load: async () => (await import('../../features/links/console/activity/page.tsx')).ActivityPage },
  { id: 'ledger', title: 'nav.ledger', load: async () => (await import('../../platform/ledger/console/page.tsx')).LedgerPage },
  { id: 'agents', title: 'nav.agents', load: async () => (await import('../../platform/agents/console/page.tsx')).AgentsPage },
  { id: 'servers', title: 'nav.servers', load: async () => (await import('../../features/servers/console/page.tsx')).ServersPage },
  { id: 'settings', title: 'nav.settings', load: async () => (await import('./settings.tsx')).SettingsPage },
];
