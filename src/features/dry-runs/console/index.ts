import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'dry-runs', order: 50, load: async () => (await import('./page.tsx')).DryRunsPage }],
} satisfies PlugIn;
