import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'agents', order: 100, load: async () => (await import('./page.tsx')).AgentsPage }],
} satisfies PlugIn;
