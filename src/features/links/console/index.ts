import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [
    { id: 'tools', order: 20, load: async () => (await import('./tools/page.tsx')).ToolsPage },
    { id: 'links', order: 30, load: async () => (await import('./links/page.tsx')).LinksPage },
    { id: 'activity', order: 80, load: async () => (await import('./activity/page.tsx')).ActivityPage },
  ],
  slots: { settings: { order: 40, load: async () => (await import('./ceilings.tsx')).CeilingSettings } },
} satisfies PlugIn;
