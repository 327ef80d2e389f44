import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  slots: { settings: { order: 20, load: async () => (await import('./settings.tsx')).PasskeySettings } },
} satisfies PlugIn;
