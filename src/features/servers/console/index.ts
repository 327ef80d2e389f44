import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'servers', order: 110, load: async () => (await import('./page.tsx')).ServersPage }],
  slots: { background: { order: 20, load: async () => (await import('./held-count.ts')).HeldCount } },
} satisfies PlugIn;
