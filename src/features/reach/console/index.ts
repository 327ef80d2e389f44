import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  slots: { settings: { order: 10, load: async () => (await import('./settings.tsx')).ReachSettings } },
} satisfies PlugIn;
