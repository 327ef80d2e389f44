import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'servers', order: 110, load: async () => (await import('./page.tsx')).ServersPage }],
} satisfies PlugIn;
