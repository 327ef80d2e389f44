import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'overview', order: 10, load: async () => (await import('./page.tsx')).OverviewPage }],
} satisfies PlugIn;
