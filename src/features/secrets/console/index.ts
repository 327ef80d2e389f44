import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'secrets', order: 40, load: async () => (await import('./page.tsx')).SecretsPage }],
  slots: { waiting: { order: 10, load: async () => (await import('./waiting.tsx')).WaitingRequests } },
} satisfies PlugIn;
