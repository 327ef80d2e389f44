import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  slots: { agents: { order: 20, load: async () => (await import('./gated-tools.tsx')).GatedTools } },
} satisfies PlugIn;
