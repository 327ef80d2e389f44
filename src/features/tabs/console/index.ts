import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'tabs', order: 60, load: async () => (await import('./page.tsx')).TabsPage }],
} satisfies PlugIn;
