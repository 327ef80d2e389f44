import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  slots: { agents: { order: 10, load: async () => (await import('./passed-servers.tsx')).PassedServers } },
} satisfies PlugIn;
