import type { ComponentType } from 'preact';
import type { TextKey } from './text.ts';

export interface PageEntry {
  /** The first part of the address: `#/<id>`. */
  id: string;
  title: TextKey;
  load(): Promise<ComponentType>;
}

/** In the order of the navigation. The first is the home page. */
export const pages: [PageEntry, ...PageEntry[]] = [
  { id: 'servers', title: 'nav.servers', load: async () => (await import('./servers/page.tsx')).ServersPage },
  { id: 'settings', title: 'nav.settings', load: async () => (await import('./settings/page.tsx')).SettingsPage },
];
