import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  slots: {
    settings: { order: 30, load: async () => (await import('./settings.tsx')).BellSettings },
    background: { order: 10, load: async () => (await import('./ringer.ts')).Bell },
  },
} satisfies PlugIn;
