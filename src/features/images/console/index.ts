import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  slots: { settings: { order: 50, load: async () => (await import('./settings.tsx')).ImageSettings } },
} satisfies PlugIn;
